// Sends a character's poses and animation weights to fadescope. Add the component beside or above an Animator.
// MIT or Apache-2.0.

using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Sockets;
using System.Threading;
#if UNITY_2020_3_OR_NEWER
using UnityEngine;
using UnityEngine.Animations;
using UnityEngine.Playables;
#endif

namespace Fadescope
{
#if UNITY_2020_3_OR_NEWER
    /// <summary>Reports an Animator's controller, or a PlayableGraph, once a frame. Call it from the main thread.</summary>
    [DefaultExecutionOrder(32000)] // After the game's own LateUpdate, where IK and look-at scripts run.
    [DisallowMultipleComponent]
    public sealed class FadescopeCapture : MonoBehaviour
    {
        [Tooltip("Empty: the first Animator on this object or under it.")]
        public Animator animator;
        [Tooltip("The object that the game moves. Empty: the Animator's.")]
        public Transform root;
        public string host = "127.0.0.1";
        public int port = 7420;
        [Tooltip("A .capture to write in place of the socket. A relative path starts at persistentDataPath.")]
        public string file = "";
        [Tooltip("Also run outside the Editor and development builds.")]
        public bool runInRelease;

        /// <summary>The graph to report in place of the Animator's controller.</summary>
        public PlayableGraph Graph { get; set; }

        /// <summary>The base layer's state, for a game whose states are not a controller's.</summary>
        public string State { get; set; }

        /// <summary>The keys that are held, such as "W Shift".</summary>
        public string Keys { get; set; }

        /// <summary>The camera's yaw in degrees.</summary>
        public float? Yaw { get; set; }

        readonly Frame frame = new Frame();
        readonly Dictionary<string, float> parameters = new Dictionary<string, float>();
        Link link;
        Skeleton skeleton;
        Mix mix;
        double lastFixedTime = double.NaN;
        bool stopped;

        /// <summary>Says that the character was moved on purpose, so nothing is measured across this frame.</summary>
        public void MarkTeleport() => frame.Teleport = true;

        /// <summary>Marks this frame. It can be the function of an animation event.</summary>
        public void MarkEvent(string label)
        {
            if (link != null && isActiveAndEnabled) frame.AddEvent(label);
        }

        /// <summary>Plots a number of the game's own beside the controller's parameters.</summary>
        public void SetParam(string label, float value)
        {
            if (label != null) parameters[label] = value;
        }

        // Opening here reads the joints before the first frame is animated.
        void Start() => Run(false);

        void LateUpdate() => Run(true);

        void OnDisable()
        {
            // A pooled character gives its connection back. A file stays open, since reopening would empty it.
            if (string.IsNullOrEmpty(file)) Close();
            frame.Skip();
        }

        void OnDestroy() => Close();

        // The writer is a background thread, so the end of the process would cut it short.
        void OnApplicationQuit()
        {
            link?.Dispose();
            link?.Wait(200);
            stopped = true;
        }

        void Run(bool report)
        {
            if (stopped || !(runInRelease || Debug.isDebugBuild)) return;
            try
            {
                if (link == null) Open();
                if (link.Failure != null) Stop(link.Failure);
                else if (animator == null || animator != mix.Animator) Restart();
                else if (report) Report();
            }
            catch (Exception error)
            {
                Stop(error.Message);
            }
        }

        void Open()
        {
            if (animator == null) animator = GetComponentInChildren<Animator>(true);
            if (animator == null) throw new InvalidOperationException("there is no Animator on this object or under it");
            if (!animator.hasTransformHierarchy)
                Debug.LogWarning("fadescope: Optimize Game Objects hides the joints, so only weights are sent", this);

            skeleton = new Skeleton(animator);
            mix = new Mix(animator, frame);
            frame.Pose = (Placement[])skeleton.Rest.Clone();
            byte[] header = Header.Write("Unity " + Application.unityVersion, name, skeleton.Names, skeleton.Parents,
                skeleton.HasBindPose ? skeleton.Rest : null);
            link = string.IsNullOrEmpty(file)
                ? Link.ToViewer(host, port, header)
                : Link.ToFile(Path.Combine(Application.persistentDataPath, file), header);
        }

        void Close()
        {
            link?.Dispose();
            link = null;
        }

        // Other joints need another header, and a file has only one.
        void Restart()
        {
            if (string.IsNullOrEmpty(file)) Close();
            else Stop("the Animator was replaced");
        }

        void Stop(string reason)
        {
            stopped = true;
            Close();
            Debug.LogWarning("fadescope stopped: " + reason, this);
        }

        void Report()
        {
            if (!link.Ready)
            {
                frame.Skip();
                mix.Forget();
                return;
            }
            if (!ReadClock(out double time)) return;

            frame.Root = Skeleton.Read(root != null ? root : animator.transform);
            skeleton.ReadPose(frame.Pose);
            foreach (var parameter in parameters) frame.SetParam(parameter.Key, parameter.Value);
            mix.Read(Graph, State);
            frame.Keys = Keys;
            frame.Yaw = Yaw;
            frame.Send(time, link);
        }

        bool ReadClock(out double time)
        {
            switch (animator.updateMode)
            {
                case AnimatorUpdateMode.Normal:
                    time = Time.timeAsDouble;
                    return true;
                case AnimatorUpdateMode.UnscaledTime:
                    time = Time.unscaledTimeAsDouble;
                    return true;
                default:
                    // The physics mode, whose name depends on the version. Between its steps the pose stands
                    // still, which would read as a pop at each step.
                    time = Time.fixedTimeAsDouble;
                    bool stepped = time != lastFixedTime;
                    lastFixedTime = time;
                    return stepped;
            }
        }
    }

    /// <summary>The bones of a character's skinned meshes, and the transforms that join them.</summary>
    sealed class Skeleton
    {
        public readonly string[] Names;
        public readonly int[] Parents;
        public readonly Placement[] Rest;
        public readonly bool HasBindPose;
        readonly List<Transform> joints = new List<Transform>();

        public Skeleton(Animator animator)
        {
            Transform top = animator.transform;
            var bindPose = new Dictionary<Transform, Matrix4x4>();
            if (animator.hasTransformHierarchy)
            {
                ReadBindPose(top, bindPose);
                var used = new HashSet<Transform>();
                foreach (Transform bone in bindPose.Keys)
                    for (Transform joint = bone; joint != top && used.Add(joint);) joint = joint.parent;
                if (bindPose.ContainsKey(top)) used.Add(top);
                // A character of rigid parts has no bones, so every transform counts.
                foreach (Transform joint in top.GetComponentsInChildren<Transform>(true))
                    if (used.Count == 0 ? joint != top : used.Contains(joint)) joints.Add(joint);
            }

            HasBindPose = bindPose.Count > 0;
            Names = new string[joints.Count];
            Parents = new int[joints.Count];
            Rest = new Placement[joints.Count];
            // The rest pose stands at the origin, as the model's file has it, wherever the character was spawned.
            Matrix4x4 toOrigin = Matrix4x4.TRS(top.position, top.rotation, Vector3.one).inverse;
            for (int i = 0; i < joints.Count; i++)
            {
                Names[i] = joints[i].name;
                Parents[i] = joints.IndexOf(joints[i].parent);
                if (!bindPose.TryGetValue(joints[i], out Matrix4x4 world)) world = joints[i].localToWorldMatrix;
                Matrix4x4 rest = toOrigin * world;
                Rest[i] = Place(rest.GetColumn(3), Quaternion.LookRotation(rest.GetColumn(2), rest.GetColumn(1)));
            }
        }

        public static Placement Read(Transform transform) => Place(transform.position, transform.rotation);

        public void ReadPose(Placement[] pose)
        {
            // A joint that the game destroyed stays where it was last seen.
            for (int i = 0; i < joints.Count; i++)
                if (joints[i] != null) pose[i] = Read(joints[i]);
        }

        static void ReadBindPose(Transform top, Dictionary<Transform, Matrix4x4> bindPose)
        {
            foreach (var skin in top.GetComponentsInChildren<SkinnedMeshRenderer>(true))
            {
                if (skin.sharedMesh == null) continue;
                Transform[] bones = skin.bones;
                Matrix4x4[] meshToBone = skin.sharedMesh.bindposes;
                for (int i = 0; i < Math.Min(bones.Length, meshToBone.Length); i++)
                    if (bones[i] != null && bones[i].IsChildOf(top) && !bindPose.ContainsKey(bones[i]))
                        bindPose[bones[i]] = skin.transform.localToWorldMatrix * meshToBone[i].inverse;
            }
        }

        static Placement Place(Vector3 p, Quaternion q) => new Placement(p.x, p.y, p.z, q.x, q.y, q.z, q.w);
    }

    /// <summary>Reads layers, clips and parameters into a frame, from a controller or a graph.</summary>
    sealed class Mix
    {
        const int MaxDepth = 64;
        const int MaxCached = 1024;

        public readonly Frame Frame;
        public readonly Animator Animator;
        readonly Dictionary<AnimationClip, string> clipNames = new Dictionary<AnimationClip, string>();
        readonly Dictionary<PlayableHandle, Controller> graphControllers = new Dictionary<PlayableHandle, Controller>();
        RuntimeAnimatorController asset;
        Controller controller;
        int plays;

        public Mix(Animator animator, Frame frame)
        {
            Animator = animator;
            Frame = frame;
        }

        public int NewPlay() => ++plays;

        /// <summary>Drops what was remembered of transitions, after frames that were not read.</summary>
        public void Forget()
        {
            controller?.Forget();
            foreach (var entry in graphControllers) entry.Value.Forget();
        }

        // Object.name makes a new string each time.
        public string NameOf(AnimationClip clip)
        {
            if (clipNames.TryGetValue(clip, out string name)) return name;
            if (clipNames.Count >= MaxCached) clipNames.Clear();
            return clipNames[clip] = clip.name;
        }

        public void Read(PlayableGraph graph, string state)
        {
            if (!Animator.isActiveAndEnabled || !Animator.isInitialized) return;
            RuntimeAnimatorController current = Animator.runtimeAnimatorController;
            Layer layer = null;
            if (graph.IsValid() || current == null)
            {
                layer = ReadGraph(graph.IsValid() ? graph : Animator.playableGraph);
            }
            else if (Animator.layerCount > 0)
            {
                if (current != asset || controller.LayerCount != Animator.layerCount)
                    controller = new Controller(new AnimatorSource(Animator), this, asset = current);
                controller.Read(layer = Frame.AddLayer(null, 1), 1);
            }
            if (layer != null && state != null) layer.State = state;
        }

        Layer ReadGraph(PlayableGraph graph)
        {
            int outputs = graph.IsValid() ? graph.GetOutputCount() : 0;
            for (int i = 0; i < outputs; i++)
            {
                PlayableOutput output = graph.GetOutput(i);
                if (!output.IsOutputValid() || !output.IsPlayableOutputOfType<AnimationPlayableOutput>()) continue;
                if (((AnimationPlayableOutput)output).GetTarget() != Animator) continue;
                Playable source = output.GetSourcePlayable();
                if (!source.IsValid()) continue;

                // Such a node, as at the top of a Timeline, feeds each output from the input of the same number.
                int port = output.GetSourceOutputPort();
                if (source.GetTraversalMode() == PlayableTraversalMode.Passthrough && port < source.GetInputCount())
                    source = source.GetInput(port);
                Layer layer = Frame.AddLayer(null, 1);
                Walk(source, layer, 1, 0);
                return layer;
            }
            return null;
        }

        void Walk(Playable node, Layer layer, float weight, int depth)
        {
            if (depth > MaxDepth || !node.IsValid()) return;
            if (node.IsPlayableOfType<AnimationClipPlayable>())
            {
                AnimationClip clip = ((AnimationClipPlayable)node).GetAnimationClip();
                if (clip == null) return;
                double time = clip.isLooping ? node.GetTime() : Math.Min(node.GetTime(), clip.length);
                layer.Add(new Clip(NameOf(clip), node.GetHandle().GetHashCode(), weight, time));
                return;
            }
            if (node.IsPlayableOfType<AnimatorControllerPlayable>())
            {
                ControllerOf(node).Read(layer, weight);
                return;
            }

            int inputs = node.GetInputCount();
            bool layered = node.IsPlayableOfType<AnimationLayerMixerPlayable>();
            // A script, a job or a lone layer with one input hands it on, whatever its weight.
            bool weighs = inputs > 1 || node.IsPlayableOfType<AnimationMixerPlayable>();
            for (int i = 0; i < inputs; i++)
            {
                float share = weighs ? weight * node.GetInputWeight(i) : weight;
                if (layered && i > 0) Walk(node.GetInput(i), Frame.AddLayer(null, share), 1, depth + 1);
                else Walk(node.GetInput(i), layer, share, depth + 1);
            }
        }

        Controller ControllerOf(Playable node)
        {
            if (graphControllers.TryGetValue(node.GetHandle(), out Controller known)) return known;
            if (graphControllers.Count >= MaxCached) graphControllers.Clear();
            var source = new PlayableSource((AnimatorControllerPlayable)node);
            return graphControllers[node.GetHandle()] = new Controller(source, this, Animator.runtimeAnimatorController);
        }
    }

    /// <summary>Follows the state machines of one controller from frame to frame.</summary>
    sealed class Controller
    {
        readonly IControllerSource source;
        readonly Mix mix;
        readonly Machine[] machines;
        readonly AnimatorControllerParameter[] parameters;
        readonly int[] parameterHashes;
        readonly Dictionary<int, string> stateNames = new Dictionary<int, string>();
        readonly List<AnimatorClipInfo> currentClips = new List<AnimatorClipInfo>();
        readonly List<AnimatorClipInfo> nextClips = new List<AnimatorClipInfo>();

        sealed class Machine
        {
            public string Name;
            public int CurrentHash, CurrentPlay, NextHash, NextPlay;
            public float Progress;
            // The clips of the frame before, and the blend that an interruption froze.
            public readonly List<Clip> Shown = new List<Clip>(), Frozen = new List<Clip>();
            // What an interruption is fading to.
            public readonly List<AnimatorClipInfo> Arriving = new List<AnimatorClipInfo>();
        }

        public Controller(IControllerSource source, Mix mix, RuntimeAnimatorController asset)
        {
            this.source = source;
            this.mix = mix;
            parameters = source.Parameters();
            parameterHashes = Array.ConvertAll(parameters, parameter => parameter.nameHash);
            machines = new Machine[source.LayerCount()];
            for (int i = 0; i < machines.Length; i++) machines[i] = new Machine { Name = source.LayerName(i) };
#if UNITY_EDITOR
            if (asset is AnimatorOverrideController overrides) asset = overrides.runtimeAnimatorController;
            if (asset is UnityEditor.Animations.AnimatorController editable)
                foreach (var layer in editable.layers) LearnNames(layer.stateMachine);
#endif
        }

        public int LayerCount => machines.Length;

        public void Forget()
        {
            foreach (Machine machine in machines)
            {
                machine.NextHash = 0;
                machine.Frozen.Clear();
            }
        }

        public void Read(Layer first, float weight)
        {
            for (int i = 0; i < machines.Length; i++)
            {
                // The first layer always counts in full, whatever GetLayerWeight says of it.
                Layer layer = i == 0 ? first : mix.Frame.AddLayer(null, weight * source.LayerWeight(i));
                float share = i == 0 ? weight : 1;
                string state = Follow(i, machines[i]);
                layer.Name = layer.Name ?? machines[i].Name;
                if (share >= 0.5f || layer.State == null) layer.State = state;
                foreach (Clip clip in machines[i].Shown) layer.Add(clip.Scaled(share));
            }
            for (int i = 0; i < parameters.Length; i++)
            {
                AnimatorControllerParameter parameter = parameters[i];
                int hash = parameterHashes[i];
                switch (parameter.type)
                {
                    case AnimatorControllerParameterType.Float: mix.Frame.SetParam(parameter.name, source.Float(hash)); break;
                    case AnimatorControllerParameterType.Int: mix.Frame.SetParam(parameter.name, source.Integer(hash)); break;
                    default: mix.Frame.SetParam(parameter.name, source.Bool(hash)); break;
                }
            }
        }

        /// <summary>Fills machine.Shown, and returns the state: the next one from a transition's first frame.</summary>
        string Follow(int index, Machine machine)
        {
            AnimatorStateInfo current = source.Current(index, currentClips);
            AnimatorStateInfo next = source.Next(index, nextClips);
            bool fading = next.fullPathHash != 0;
            float progress = fading ? source.Progress(index) : 0;

            if (machine.NextHash != 0 && (next.fullPathHash != machine.NextHash || progress < machine.Progress))
            {
                bool interrupted = fading && currentClips.Count == 0;
                if (!interrupted && current.fullPathHash == machine.NextHash)
                {
                    machine.CurrentHash = machine.NextHash;
                    machine.CurrentPlay = machine.NextPlay;
                    // On an interruption's last frame Unity lists no clips at all.
                    if (currentClips.Count == 0 && machine.Frozen.Count > 0) currentClips.AddRange(machine.Arriving);
                }
                machine.NextHash = 0;
                machine.Frozen.Clear();
                // Unity fades on from a still of the frame before, and no longer lists the clips in it.
                if (interrupted) machine.Frozen.AddRange(machine.Shown);
            }
            if (current.fullPathHash != machine.CurrentHash) machine.CurrentPlay = mix.NewPlay();
            if (fading && machine.NextHash == 0) machine.NextPlay = mix.NewPlay();
            machine.CurrentHash = current.fullPathHash;
            machine.NextHash = next.fullPathHash;
            machine.Progress = progress;

            // Unity's clip weights already include the transition's.
            machine.Shown.Clear();
            if (machine.Frozen.Count > 0)
            {
                float left = 1 - (nextClips.Count > 0 ? Sum(nextClips) : progress);
                foreach (Clip clip in machine.Frozen)
                    if (clip.Weight * left > Clip.Negligible) machine.Shown.Add(clip.Scaled(left));
            }
            else
            {
                bool restored = machine.Arriving.Count > 0 && !fading && Sum(currentClips) > 0;
                Show(machine, current, currentClips, machine.CurrentPlay, restored ? 1 / Sum(currentClips) : 1);
            }
            if (fading) Show(machine, next, nextClips, machine.NextPlay, 1);
            machine.Arriving.Clear();
            if (machine.Frozen.Count > 0)
                foreach (AnimatorClipInfo info in nextClips) machine.Arriving.Add(info);
            return fading ? StateName(next, nextClips) : StateName(current, currentClips);
        }

        void Show(Machine machine, AnimatorStateInfo state, List<AnimatorClipInfo> clips, int play, float scale)
        {
            // A state with a negative speed counts up while it plays from the end.
            double phase = state.speed < 0 ? 1 - state.normalizedTime : state.normalizedTime;
            foreach (AnimatorClipInfo info in clips)
            {
                AnimationClip clip = info.clip;
                if (clip == null) continue;
                double part = clip.isLooping ? phase - Math.Floor(phase) : Math.Max(0, Math.Min(1, phase));
                machine.Shown.Add(new Clip(mix.NameOf(clip), play, info.weight * scale, part * clip.length));
            }
        }

        static float Sum(List<AnimatorClipInfo> clips)
        {
            float sum = 0;
            foreach (AnimatorClipInfo info in clips) sum += info.weight;
            return sum;
        }

        // A build keeps only the hashes of states, so there a state is named after a clip of its own.
        string StateName(AnimatorStateInfo state, List<AnimatorClipInfo> clips)
        {
            if (stateNames.TryGetValue(state.shortNameHash, out string name)) return name;
            float heaviest = -1;
            foreach (AnimatorClipInfo info in clips)
            {
                if (info.clip == null || info.weight <= heaviest) continue;
                heaviest = info.weight;
                name = mix.NameOf(info.clip);
            }
            return name == null ? "(empty)" : stateNames[state.shortNameHash] = name;
        }

#if UNITY_EDITOR
        void LearnNames(UnityEditor.Animations.AnimatorStateMachine machine)
        {
            if (machine == null) return;
            foreach (var child in machine.states) stateNames[child.state.nameHash] = child.state.name;
            foreach (var child in machine.stateMachines) LearnNames(child.stateMachine);
        }
#endif
    }

    /// <summary>What Animator and AnimatorControllerPlayable both have, though they share no interface.</summary>
    interface IControllerSource
    {
        int LayerCount();
        string LayerName(int layer);
        float LayerWeight(int layer);
        AnimatorStateInfo Current(int layer, List<AnimatorClipInfo> clips);
        AnimatorStateInfo Next(int layer, List<AnimatorClipInfo> clips);
        float Progress(int layer);
        AnimatorControllerParameter[] Parameters();
        float Float(int hash);
        int Integer(int hash);
        bool Bool(int hash);
    }

    sealed class AnimatorSource : IControllerSource
    {
        readonly Animator animator;

        public AnimatorSource(Animator animator) => this.animator = animator;
        public int LayerCount() => animator.layerCount;
        public string LayerName(int layer) => animator.GetLayerName(layer);
        public float LayerWeight(int layer) => animator.GetLayerWeight(layer);
        public float Progress(int layer) => animator.GetAnimatorTransitionInfo(layer).normalizedTime;
        public AnimatorControllerParameter[] Parameters() => animator.parameters;
        public float Float(int hash) => animator.GetFloat(hash);
        public int Integer(int hash) => animator.GetInteger(hash);
        public bool Bool(int hash) => animator.GetBool(hash);

        public AnimatorStateInfo Current(int layer, List<AnimatorClipInfo> clips)
        {
            clips.Clear();
            animator.GetCurrentAnimatorClipInfo(layer, clips);
            return animator.GetCurrentAnimatorStateInfo(layer);
        }

        public AnimatorStateInfo Next(int layer, List<AnimatorClipInfo> clips)
        {
            clips.Clear();
            animator.GetNextAnimatorClipInfo(layer, clips);
            return animator.GetNextAnimatorStateInfo(layer);
        }
    }

    sealed class PlayableSource : IControllerSource
    {
        AnimatorControllerPlayable playable;

        public PlayableSource(AnimatorControllerPlayable playable) => this.playable = playable;
        public int LayerCount() => playable.GetLayerCount();
        public string LayerName(int layer) => playable.GetLayerName(layer);
        public float LayerWeight(int layer) => playable.GetLayerWeight(layer);
        public float Progress(int layer) => playable.GetAnimatorTransitionInfo(layer).normalizedTime;
        public float Float(int hash) => playable.GetFloat(hash);
        public int Integer(int hash) => playable.GetInteger(hash);
        public bool Bool(int hash) => playable.GetBool(hash);

        public AnimatorControllerParameter[] Parameters()
        {
            var all = new AnimatorControllerParameter[playable.GetParameterCount()];
            for (int i = 0; i < all.Length; i++) all[i] = playable.GetParameter(i);
            return all;
        }

        public AnimatorStateInfo Current(int layer, List<AnimatorClipInfo> clips)
        {
            clips.Clear();
            playable.GetCurrentAnimatorClipInfo(layer, clips);
            return playable.GetCurrentAnimatorStateInfo(layer);
        }

        public AnimatorStateInfo Next(int layer, List<AnimatorClipInfo> clips)
        {
            clips.Clear();
            playable.GetNextAnimatorClipInfo(layer, clips);
            return playable.GetNextAnimatorStateInfo(layer);
        }
    }
#endif

    // Nothing below uses Unity.

    /// <summary>A position and a rotation in the world.</summary>
    struct Placement
    {
        public static readonly Placement Origin = new Placement(0, 0, 0, 0, 0, 0, 1);
        readonly float x, y, z, qx, qy, qz, qw;

        public Placement(float x, float y, float z, float qx, float qy, float qz, float qw)
        {
            this.x = x;
            this.y = y;
            this.z = z;
            this.qx = qx;
            this.qy = qy;
            this.qz = qz;
            this.qw = qw;
        }

        public bool IsUsable
        {
            get
            {
                float norm = qx * qx + qy * qy + qz * qz + qw * qw;
                return Json.Fits(x) && Json.Fits(y) && Json.Fits(z) && norm > 0.5f && norm < 2;
            }
        }

        public void Write(Json json) => json.Number(x).Number(y).Number(z).Number(qx).Number(qy).Number(qz).Number(qw);
    }

    struct Clip
    {
        public const float Negligible = 1e-6f;

        public readonly string Name;
        /// <summary>Any number that stays the same for as long as this play of the clip lasts.</summary>
        public readonly int Play;
        public readonly double Time;
        public float Weight;
        public int Id;

        public Clip(string name, int play, float weight, double time)
        {
            Name = name;
            Play = play;
            Weight = weight;
            Time = time;
            Id = -1;
        }

        public Clip Scaled(float scale) => new Clip(Name, Play, Weight * scale, Time);
    }

    sealed class Layer
    {
        public string Name, State;
        public float Weight;
        List<Clip> clips = new List<Clip>(), before = new List<Clip>();

        public void Add(Clip clip)
        {
            if (Math.Abs(clip.Weight) < Clip.Negligible) return;
            // A blend tree may list a clip twice, and a graph may reach one by two ways.
            int twin = Find(clips, clip);
            if (twin < 0) clips.Add(clip);
            else clips[twin] = new Clip(clip.Name, clip.Play, clip.Weight + clips[twin].Weight, clip.Time);
        }

        public void Reset(string name, float weight)
        {
            Name = name;
            State = null;
            Weight = weight;
            List<Clip> spare = before;
            before = clips;
            clips = spare;
            clips.Clear();
        }

        /// <summary>Returns false if a number had to be replaced or a clip left out.</summary>
        public bool Write(Json json)
        {
            AssignIds();
            bool sound = Json.Fits(Weight);
            json.Open('{');
            if (Name != null) json.Key("name").Text(Name);
            if (State != null) json.Key("state").Text(State);
            json.Key("weight").Number(Weight).Key("clips").Open('[');
            foreach (Clip clip in clips)
            {
                if (!Json.Fits(clip.Weight) || !Json.Fits(clip.Time))
                {
                    sound = false;
                    continue;
                }
                json.Open('{').Key("name").Text(clip.Name).Key("id").Number(clip.Id);
                json.Key("weight").Number(clip.Weight).Key("time").Number(clip.Time).Close('}');
            }
            json.Close(']').Close('}');
            return sound;
        }

        // A play keeps its id, and a new one takes the lowest that is free, so the viewer's tracks stay few.
        void AssignIds()
        {
            for (int i = 0; i < clips.Count; i++)
            {
                int known = Find(before, clips[i]);
                if (known >= 0) SetId(i, before[known].Id);
            }
            for (int i = 0; i < clips.Count; i++)
            {
                if (clips[i].Id >= 0) continue;
                int id = 0;
                while (IsTaken(clips[i].Name, id)) id++;
                SetId(i, id);
            }
        }

        void SetId(int index, int id)
        {
            Clip clip = clips[index];
            clip.Id = id;
            clips[index] = clip;
        }

        bool IsTaken(string name, int id)
        {
            foreach (Clip clip in clips)
                if (clip.Id == id && clip.Name == name) return true;
            return false;
        }

        static int Find(List<Clip> list, Clip clip)
        {
            for (int i = 0; i < list.Count; i++)
                if (list[i].Play == clip.Play && list[i].Name == clip.Name) return i;
            return -1;
        }
    }

    static class Header
    {
        const int MaxJoints = 4096;

        /// <summary>The first line. A root's parent is -1, and rest may be null.</summary>
        public static byte[] Write(string source, string character, string[] names, int[] parents, Placement[] rest)
        {
            if (names.Length > MaxJoints) throw new ArgumentException("the character has more than 4,096 joints");
            var json = new Json();
            json.Open('{').Key("format").Text("fadescope capture").Key("version").Number(1);
            json.Key("source").Text(source).Key("character").Text(character);
            json.Key("handed").Text("left").Key("up").Text("y");
            if (names.Length > 0)
            {
                json.Key("joints").Open('[');
                for (int i = 0; i < names.Length; i++)
                {
                    json.Open('{').Key("name").Text(names[i]);
                    if (parents[i] >= 0) json.Key("parent").Number(parents[i]);
                    json.Close('}');
                }
                json.Close(']');
            }
            if (rest != null && rest.Length > 0 && Array.TrueForAll(rest, placement => placement.IsUsable))
            {
                json.Key("rest").Open('[');
                foreach (Placement placement in rest) placement.Write(json);
                json.Close(']');
            }
            json.Close('}').EndLine();
            var line = new byte[json.Length];
            Buffer.BlockCopy(json.Bytes, 0, line, 0, line.Length);
            return line;
        }
    }

    /// <summary>One frame while it is gathered. Its storage is reused, so a steady run makes no garbage.</summary>
    sealed class Frame
    {
        const int MaxEvents = 256;

        public Placement Root = Placement.Origin;
        public Placement[] Pose = new Placement[0];
        public string Keys;
        public float? Yaw;
        public bool Teleport;

        readonly Json json = new Json();
        readonly List<Layer> layers = new List<Layer>();
        readonly List<string> events = new List<string>();
        readonly Dictionary<string, double> numbers = new Dictionary<string, double>();
        readonly Dictionary<string, bool> flags = new Dictionary<string, bool>();
        Placement goodRoot = Placement.Origin;
        Placement[] goodPose = new Placement[0];
        int layerCount;
        double lastTime = double.NegativeInfinity, timeShift;
        bool sound, wasSound = true;

        public Layer AddLayer(string name, float weight)
        {
            if (layerCount == layers.Count) layers.Add(new Layer());
            layers[layerCount].Reset(name, weight);
            return layers[layerCount++];
        }

        public void AddEvent(string name)
        {
            if (!string.IsNullOrEmpty(name) && events.Count < MaxEvents) events.Add(name);
        }

        public void SetParam(string name, double value)
        {
            flags.Remove(name);
            numbers[name] = value;
        }

        public void SetParam(string name, bool value)
        {
            numbers.Remove(name);
            flags[name] = value;
        }

        /// <summary>Drops the frame. The next is marked as a teleport, so that the gap is not taken for a fault.</summary>
        public void Skip()
        {
            Clear();
            Teleport = true;
        }

        public void Send(double time, Link link)
        {
            if (Json.Fits(time) && Write(time) && link.Offer(json.Bytes, json.Length)) Clear();
            else Skip();
        }

        void Clear()
        {
            layerCount = 0;
            Teleport = false;
            events.Clear();
            numbers.Clear();
            flags.Clear();
        }

        bool Write(double time)
        {
            // If the game's clock is set back, ours carries on from where it was.
            if (time + timeShift < lastTime)
            {
                timeShift = lastTime - time;
                Teleport = true;
            }
            lastTime = Math.Max(lastTime, time + timeShift);

            sound = true;
            json.Clear();
            json.Open('{').Key("time").Number(lastTime).Key("root").Open('[');
            WritePlacement(Root, ref goodRoot);
            json.Close(']');
            WritePose();
            if (Keys != null) json.Key("keys").Text(Keys);
            if (Yaw.HasValue && Json.Fits(Yaw.Value)) json.Key("yaw").Number(Yaw.Value);
            WriteParams();
            if (layerCount > 0)
            {
                json.Key("layers").Open('[');
                for (int i = 0; i < layerCount; i++) sound &= layers[i].Write(json);
                json.Close(']');
            }
            if (wasSound && !sound) AddEvent("not finite");
            wasSound = sound;
            if (events.Count > 0)
            {
                json.Key("events").Open('[');
                foreach (string name in events) json.Text(name);
                json.Close(']');
            }
            if (Teleport) json.Key("teleport").Flag(true);
            json.Close('}').EndLine();
            return Json.Fits(lastTime);
        }

        void WritePose()
        {
            if (Pose.Length == 0) return;
            if (goodPose.Length != Pose.Length) goodPose = Array.ConvertAll(Pose, _ => Placement.Origin);
            json.Key("pose").Open('[');
            for (int i = 0; i < Pose.Length; i++) WritePlacement(Pose[i], ref goodPose[i]);
            json.Close(']');
        }

        void WritePlacement(Placement placement, ref Placement good)
        {
            if (placement.IsUsable) good = placement;
            else sound = false;
            good.Write(json);
        }

        // All of them go in every frame, since the frame that changed one may have been dropped.
        void WriteParams()
        {
            if (numbers.Count + flags.Count == 0) return;
            json.Key("params").Open('{');
            foreach (var number in numbers)
            {
                if (Json.Fits(number.Value)) json.Key(number.Key).Number(number.Value);
                else sound = false;
            }
            foreach (var flag in flags) json.Key(flag.Key).Flag(flag.Value);
            json.Close('}');
        }
    }

    /// <summary>Writes JSON as ASCII, with its own digits: ToString allocates, and follows the player's locale.</summary>
    sealed class Json
    {
        const long Scale = 1000000;

        byte[] bytes = new byte[4096];
        int length;
        bool needsComma;

        public byte[] Bytes => bytes;
        public int Length => length;

        /// <summary>False for NaN, the infinities, and what is too large to write to six decimals.</summary>
        public static bool Fits(double value) => Math.Abs(value) < 1e12;

        public void Clear()
        {
            length = 0;
            needsComma = false;
        }

        public Json Open(char bracket)
        {
            Begin(1);
            bytes[length++] = (byte)bracket;
            needsComma = false;
            return this;
        }

        public Json Close(char bracket)
        {
            Put(bracket);
            needsComma = true;
            return this;
        }

        public void EndLine() => Put('\n');

        public Json Key(string name)
        {
            Text(name).Put(':');
            needsComma = false;
            return this;
        }

        public Json Flag(bool value)
        {
            Begin(0);
            foreach (char letter in value ? "true" : "false") Put(letter);
            return this;
        }

        /// <summary>Writes six decimals at most, and 0 for a value that does not fit.</summary>
        public Json Number(double value)
        {
            Begin(24);
            long scaled = Fits(value) ? (long)(Math.Abs(value) * Scale + 0.5) : 0;
            if (value < 0 && scaled > 0) bytes[length++] = (byte)'-';
            long whole = scaled / Scale;
            int fraction = (int)(scaled - whole * Scale);

            int end = length + 1;
            for (long left = whole; left >= 10; left /= 10) end++;
            for (int at = end - 1; at >= length; at--, whole /= 10) bytes[at] = (byte)('0' + whole % 10);
            length = end;
            if (fraction == 0) return this;

            bytes[length] = (byte)'.';
            for (int at = length + 6; at > length; at--, fraction /= 10) bytes[at] = (byte)('0' + fraction % 10);
            length += 7;
            while (bytes[length - 1] == '0') length--;
            return this;
        }

        public Json Text(string text)
        {
            text = text ?? "";
            Begin(text.Length * 6 + 2);
            bytes[length++] = (byte)'"';
            for (int i = 0; i < text.Length; i++)
            {
                char unit = text[i];
                if (unit == '"' || unit == '\\') bytes[length++] = (byte)'\\';
                if (unit >= ' ' && unit <= '~')
                {
                    bytes[length++] = (byte)unit;
                    continue;
                }
                // Half of a surrogate pair is not text, and would end the connection.
                bool paired = char.IsSurrogatePair(text, i) || (i > 0 && char.IsSurrogatePair(text, i - 1));
                if (char.IsSurrogate(unit) && !paired) unit = '\uFFFD';
                bytes[length++] = (byte)'\\';
                bytes[length++] = (byte)'u';
                for (int shift = 12; shift >= 0; shift -= 4) bytes[length++] = (byte)"0123456789abcdef"[(unit >> shift) & 15];
            }
            bytes[length++] = (byte)'"';
            return this;
        }

        void Begin(int room)
        {
            Reserve(room + 1);
            if (needsComma) bytes[length++] = (byte)',';
            needsComma = true;
        }

        void Put(char letter)
        {
            Reserve(1);
            bytes[length++] = (byte)letter;
        }

        void Reserve(int room)
        {
            if (length + room > bytes.Length) Array.Resize(ref bytes, 2 * (length + room));
        }
    }

    /// <summary>A bounded queue of whole lines, and the thread that writes them to a socket or a file.</summary>
    sealed class Link : IDisposable
    {
        const int Capacity = 1 << 20;
        const int RetryMilliseconds = 500;
        const int DrainMilliseconds = 2000;

        readonly object gate = new object();
        readonly byte[] header;
        readonly Thread writer;
        byte[] queue = new byte[Capacity], batch = new byte[Capacity];
        int queued;
        // True from the start, so that the game's first frames wait for the first attempt to connect.
        volatile bool accepting = true;
        volatile bool closing;
        volatile string failure;
        volatile TcpClient client;

        Link(byte[] header, Action<Link> run)
        {
            this.header = header;
            writer = new Thread(() =>
            {
                // An exception that leaves a thread can end the game.
                try
                {
                    run(this);
                }
                catch (Exception error)
                {
                    failure = error.Message;
                }
                accepting = false;
            }) { IsBackground = true, Name = "fadescope" };
            writer.Start();
        }

        public static Link ToViewer(string host, int port, byte[] header) => new Link(header, link => link.Serve(host, port));

        public static Link ToFile(string path, byte[] header) => new Link(header, link => link.Record(path));

        /// <summary>False while a frame would only be thrown away.</summary>
        public bool Ready => accepting && !closing;

        /// <summary>Why the link gave up for good, or null. A viewer that is away is no failure.</summary>
        public string Failure => failure;

        /// <summary>Queues a line, or refuses all of it. The lock is never held during I/O.</summary>
        public bool Offer(byte[] line, int length)
        {
            lock (gate)
            {
                if (!Ready || length > Capacity - queued) return false;
                Buffer.BlockCopy(line, 0, queue, queued, length);
                queued += length;
                Monitor.Pulse(gate);
                return true;
            }
        }

        /// <summary>Returns at once. What is queued is still written, unless the viewer has stopped reading.</summary>
        public void Dispose()
        {
            lock (gate)
            {
                if (closing) return;
                closing = true;
                Monitor.Pulse(gate);
            }
            // Not the thread pool: a worker started this late can hold up Mono's exit for most of a minute.
            new Thread(() =>
            {
                if (!Wait(DrainMilliseconds)) client?.Close();
            }) { IsBackground = true }.Start();
        }

        /// <summary>Waits for the writer to end, and says whether it did.</summary>
        public bool Wait(int milliseconds) => writer.Join(milliseconds);

        void Record(string path)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(Path.GetFullPath(path)));
            using (var stream = new FileStream(path, FileMode.Create, FileAccess.Write, FileShare.Read)) Pump(stream);
        }

        void Serve(string host, int port)
        {
            while (true)
            {
                try
                {
                    using (client = new TcpClient(host.Contains(":") ? AddressFamily.InterNetworkV6 : AddressFamily.InterNetwork))
                    {
                        client.NoDelay = true;
                        client.Connect(host, port);
                        accepting = true;
                        Pump(client.GetStream());
                        return;
                    }
                }
                catch (Exception error) when (error is SocketException || error is IOException || error is InvalidOperationException)
                {
                    lock (gate)
                    {
                        accepting = false;
                        queued = 0;
                        if (!closing) Monitor.Wait(gate, RetryMilliseconds);
                        if (closing) return;
                    }
                }
            }
        }

        void Pump(Stream stream)
        {
            stream.Write(header, 0, header.Length);
            while (true)
            {
                stream.Flush();
                int length;
                lock (gate)
                {
                    while (queued == 0 && !closing) Monitor.Wait(gate);
                    if (queued == 0) return;
                    byte[] full = queue;
                    queue = batch;
                    batch = full;
                    length = queued;
                    queued = 0;
                }
                stream.Write(batch, 0, length);
            }
        }
    }
}
