// Sends a character's animation to fadescope. Add the component beside or above an Animator.
// MIT or Apache-2.0.

namespace Fadescope
{
    // Inside the namespace, these win over a game's own global types, such as a class Path.
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Net.Sockets;
    using System.Threading;
#if UNITY_2020_3_OR_NEWER
    using System.Collections;
    using System.Linq;
    using Unity.Collections;
    using UnityEngine;
    using UnityEngine.Animations;
    using UnityEngine.Playables;
    using UnityEngine.Rendering;
    using Object = UnityEngine.Object;
    using Stopwatch = System.Diagnostics.Stopwatch;
#if UNITY_EDITOR
    using UnityEditor.Animations;
#endif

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
        [Tooltip("Off: the capture has no meshes, and shows a skeleton.")]
        public bool sendMesh = true;
        [Tooltip("Also run outside the Editor and development builds.")]
        public bool runInRelease;

        /// <summary>The graph to report in place of the Animator's controller. The Editor finds it unasked.</summary>
        public PlayableGraph Graph { get; set; }

        /// <summary>The base layer's state, for a game whose states are not a controller's.</summary>
        public string State { get; set; }

        /// <summary>The keys that are held, such as "W Shift".</summary>
        public string Keys { get; set; }

        /// <summary>The camera's yaw in degrees.</summary>
        public float? Yaw { get; set; }

        /// <summary>What the character stands on. While it is null, a CharacterController is asked.</summary>
        public Ground? Ground { get; set; }

        readonly Dictionary<string, float> parameters = new Dictionary<string, float>();
        readonly Hints hints = new Hints();
        Session session;
        bool teleported, stopped;

        /// <summary>Says that the character was moved on purpose, so nothing is measured across this frame.</summary>
        public void MarkTeleport() => teleported = true;

        /// <summary>Marks this frame. It can be the function of an animation event.</summary>
        public void MarkEvent(string label)
        {
            if (isActiveAndEnabled) session?.Frame.AddEvent(label);
        }

        /// <summary>Plots a number of the game's own beside the controller's parameters.</summary>
        public void SetParam(string label, float value)
        {
            if (label != null) parameters[label] = value;
        }

        /// <summary>Names a playable of a graph. The clips below it are then one blend, and do not fade among themselves.</summary>
        public void NameNode(Playable node, string label) => hints.NodeNames[node.GetHandle()] = label;

        /// <summary>Tells how a layer mixes, where Unity does not: a graph's masks, and a controller's layers in a build.</summary>
        public void DescribeLayer(int layer, AvatarMask mask, bool additive = false) =>
            hints.Layers[layer] = new LayerMode { Mask = mask, Additive = additive };

        // With scene reload off, the same object starts the next Play.
        void OnEnable() => stopped = false;

        // Opening here reads the joints before the first frame is animated.
        void Start() => Run(false);

        void LateUpdate() => Run(true);

        void OnDisable()
        {
            // A pooled character gives its connection back, but keeps its file.
            if (string.IsNullOrEmpty(file)) Close(false);
            teleported = session != null;
        }

        void OnDestroy() => Close(false);

        void OnApplicationQuit()
        {
            stopped = true;
            Close(true);
        }

        void Run(bool report)
        {
            if (stopped || !(runInRelease || Debug.isDebugBuild)) return;
            try
            {
                if (session == null) Open();
                if (session.Link.Failure != null) Stop(session.Link.Failure);
                else if (animator == null || animator != session.Animator) Restart();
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
            session = new Session(this, hints);
        }

        void Report()
        {
            session.Frame.Teleport |= teleported;
            teleported = false;
            foreach (var parameter in parameters) session.Frame.SetParam(parameter.Key, parameter.Value);
            session.Report();
        }

        void Close(bool quitting)
        {
            session?.Close(quitting);
            session = null;
        }

        // Other joints need another header, and a file has only one.
        void Restart()
        {
            if (string.IsNullOrEmpty(file)) Close(false);
            else Stop("the Animator was replaced");
        }

        void Stop(string reason)
        {
            stopped = true;
            Close(false);
            Debug.LogWarning("fadescope stopped: " + reason, this);
        }
    }

    /// <summary>What a character stands on, in world space. Leave null what is not known.</summary>
    public struct Ground
    {
        public bool Grounded;
        /// <summary>The y of the floor below the root.</summary>
        public float? Height;
        public Vector3? Normal;
        /// <summary>The floor's own, as of a moving platform.</summary>
        public Vector3? Velocity;
    }

    /// <summary>What the game has said of its layers and nodes.</summary>
    sealed class Hints
    {
        public readonly Dictionary<PlayableHandle, string> NodeNames = new Dictionary<PlayableHandle, string>();
        public readonly Dictionary<int, LayerMode> Layers = new Dictionary<int, LayerMode>();
    }

    struct LayerMode
    {
        public AvatarMask Mask;
        public bool Additive;
    }

    /// <summary>One capture, from its header to its last frame.</summary>
    sealed class Session
    {
        const double WorkSecondsEachFrame = 0.0005;
        const double WorkSecondsAtQuit = 1;
        const int WriteMillisecondsAtQuit = 1000;
        const int CulledFramesBeforeWarning = 10;

        public readonly Animator Animator;
        public readonly Frame Frame = new Frame();
        public readonly Link Link;
        readonly FadescopeCapture settings;
        readonly Skeleton skeleton;
        readonly Extras extras;
        readonly Clips clips;
        readonly Mix mix;
        readonly List<Renderer> renderers = new List<Renderer>();
        readonly Action readGround, sendMeshes, readCulling;
        double time = double.NaN;
        int culledFrames;

        public Session(FadescopeCapture settings, Hints hints)
        {
            this.settings = settings;
            Animator = settings.animator;
            extras = new Extras(settings);
            if (!Animator.hasTransformHierarchy) extras.Warn("Optimize Game Objects hides the joints", "only weights are sent");

            skeleton = new Skeleton(Animator, Root, extras);
            Frame.SetJoints(skeleton.Joints);
            byte[] header = Header.Write("Unity " + Application.unityVersion, settings.name, skeleton.Joints, skeleton.BindPose, Animator.applyRootMotion);
            Link = string.IsNullOrEmpty(settings.file)
                ? Link.ToViewer(settings.host, settings.port, header)
                : Link.ToFile(Path.Combine(Application.persistentDataPath, settings.file), header);
            clips = new Clips(Animator, skeleton, extras, Link);
            mix = new Mix(Animator, Frame, clips, new MixTree(skeleton, Link), hints, extras);

            var floor = new Floor(Animator);
            readGround = extras.Guard("the ground is not sent", () => Frame.Ground = Floor.Flatten(settings.Ground ?? floor.Read(time)));
            sendMeshes = extras.Guard("meshes are not sent", new Meshes(skeleton, extras, Link).SendOnceShown);
            readCulling = extras.Guard("culling is not watched", () =>
            {
                int before = culledFrames;
                culledFrames = 0;
                if (IsCulled()) culledFrames = before + 1;
            });
        }

        Transform Root => settings.root != null ? settings.root : Animator.transform;

        public void Report()
        {
            if (!Link.Ready)
            {
                Frame.Restart();
                mix.Forget();
                return;
            }
            if (ReadClock()) SendFrame();
            if (settings.sendMesh) sendMeshes();
            extras.Work(WorkSecondsEachFrame);
        }

        public void Close(bool quitting)
        {
            if (quitting && Link.Ready) extras.Work(WorkSecondsAtQuit);
            extras.Abandon();
            clips.DestroyCopy(quitting);
            mix.Close();
            Link.Dispose();
            // The writer is a background thread, so the end of the process would cut it short.
            if (quitting) Link.Wait(WriteMillisecondsAtQuit);
        }

        void SendFrame()
        {
            readCulling();
            if (culledFrames == CulledFramesBeforeWarning)
                extras.Warn("frames are dropped while the character is culled", "Always Animate, as the Culling Mode, keeps them");
            if (culledFrames > 0)
            {
                Frame.Drop();
                mix.Forget();
                return;
            }
            Frame.Root = Skeleton.Read(Root);
            skeleton.ReadPose(Frame.Pose);
            mix.Read(settings.Graph, settings.State);
            readGround();
            Frame.Keys = settings.Keys;
            Frame.Yaw = settings.Yaw;
            Frame.Send(time, Link);
        }

        /// <summary>A culled Animator leaves the joints where they were, and they jump when it comes into view.</summary>
        bool IsCulled()
        {
            if (Animator.cullingMode == AnimatorCullingMode.AlwaysAnimate || !Animator.isActiveAndEnabled) return false;
            if (AnyRendererIsVisible()) return false;
            Animator.GetComponentsInChildren(true, renderers);
            return renderers.Count > 0 && !AnyRendererIsVisible();
        }

        bool AnyRendererIsVisible()
        {
            foreach (Renderer renderer in renderers)
                if (renderer != null && renderer.isVisible) return true;
            return false;
        }

        /// <summary>Sets the time, and says whether the Animator has a new pose.</summary>
        bool ReadClock()
        {
            switch (Animator.updateMode)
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
                    bool stepped = time != Time.fixedTimeAsDouble;
                    time = Time.fixedTimeAsDouble;
                    return stepped;
            }
        }
    }

    /// <summary>Runs what frames can do without. A failure costs only the part that failed, and one warning.</summary>
    sealed class Extras
    {
        readonly Object context;
        readonly HashSet<string> warned = new HashSet<string>();
        readonly Queue<IEnumerator<object>> jobs = new Queue<IEnumerator<object>>();

        public Extras(Object context) => this.context = context;

        public void Warn(string loss, string reason)
        {
            if (warned.Add(loss)) Debug.LogWarning("fadescope: " + loss + ": " + reason, context);
        }

        /// <summary>Returns an action that runs this one until it first throws.</summary>
        public Action Guard(string loss, Action action) => () =>
        {
            try
            {
                action?.Invoke();
            }
            catch (Exception error)
            {
                action = null;
                Warn(loss, error.Message);
            }
        };

        /// <summary>Queues a job, which yields wherever it can wait for another frame.</summary>
        public void Start(string loss, string subject, IEnumerable job) => jobs.Enqueue(Steps(loss, subject, job));

        public void Work(double seconds)
        {
            if (jobs.Count == 0) return;
            long end = Stopwatch.GetTimestamp() + (long)(seconds * Stopwatch.Frequency);
            do
            {
                if (!jobs.Peek().MoveNext()) jobs.Dequeue();
            } while (jobs.Count > 0 && Stopwatch.GetTimestamp() < end);
        }

        public void Abandon()
        {
            while (jobs.Count > 0) jobs.Dequeue().Dispose();
        }

        IEnumerator<object> Steps(string loss, string subject, IEnumerable job)
        {
            IEnumerator steps = job.GetEnumerator();
            using (steps as IDisposable)
            {
                while (true)
                {
                    try
                    {
                        if (!steps.MoveNext()) yield break;
                    }
                    catch (Exception error)
                    {
                        Warn(loss, subject + ": " + error.Message);
                        yield break;
                    }
                    yield return null;
                }
            }
        }
    }

    /// <summary>The root, the bones, what carries a mesh, and the transforms that join them. Parents come first.</summary>
    sealed class Skeleton
    {
        public readonly Animator Animator;
        public readonly List<Transform> Transforms = new List<Transform>();
        public readonly JointInfo[] Joints;
        /// <summary>Null if no mesh is skinned.</summary>
        public readonly Placement[] BindPose;
        /// <summary>Each joint's place against its parent, in world units, for when the game has destroyed it.</summary>
        readonly Placement[] offsets;

        public Skeleton(Animator animator, Transform root, Extras extras)
        {
            Animator = animator;
            var bindPose = new Dictionary<Transform, Matrix4x4>();
            if (animator.hasTransformHierarchy)
            {
                ReadBindPose(animator.transform, bindPose);
                // A character of rigid parts has no bones, so every transform counts.
                var ends = bindPose.Count > 0 ? bindPose.Keys.ToList() : animator.GetComponentsInChildren<Transform>(true).ToList();
                extras.Guard("only skinned bones are joints", () =>
                {
                    ends.AddRange(HumanBones().Select(bone => bone.Value));
                    ends.AddRange(Meshes.Shown(animator).Where(Meshes.IsRigid).Select(renderer => renderer.transform));
                })();
                Gather(animator.transform.IsChildOf(root) ? root : animator.transform, ends);
            }

            Joints = new JointInfo[Transforms.Count];
            offsets = new Placement[Joints.Length];
            for (int i = 0; i < Joints.Length; i++)
            {
                Transform joint = Transforms[i];
                offsets[i] = Offset(i == 0 ? root : joint.parent, joint);
                Vector3 scale = i == 0 ? joint.lossyScale : joint.localScale;
                Joints[i] = new JointInfo
                {
                    Name = joint.name,
                    Parent = Transforms.IndexOf(joint.parent),
                    Local = i == 0 ? offsets[i] : Place(joint.localPosition, joint.localRotation),
                    Scale = new[] { scale.x, scale.y, scale.z }
                };
            }

            if (bindPose.Count == 0) return;
            // The bind pose stands at the origin, as the model's file has it, wherever the character was spawned.
            Matrix4x4 toOrigin = Matrix4x4.TRS(root.position, root.rotation, Vector3.one).inverse;
            BindPose = Transforms.Select(joint =>
            {
                Matrix4x4 rest = toOrigin * (bindPose.TryGetValue(joint, out Matrix4x4 bound) ? bound : joint.localToWorldMatrix);
                return Place(rest.GetColumn(3), Quaternion.LookRotation(rest.GetColumn(2), rest.GetColumn(1)));
            }).ToArray();
        }

        public static Placement Read(Transform transform) => Place(transform.position, transform.rotation);
        public static Vector3 Position(Placement place) => new Vector3(place.X, place.Y, place.Z);
        public static Quaternion Rotation(Placement place) => new Quaternion(place.QX, place.QY, place.QZ, place.QW);

        public void ReadPose(Placement[] pose)
        {
            for (int i = 0; i < pose.Length; i++)
            {
                if (Transforms[i] != null)
                {
                    pose[i] = Read(Transforms[i]);
                }
                else if (i > 0)
                {
                    Placement parent = pose[Joints[i].Parent];
                    Quaternion turn = Rotation(parent);
                    pose[i] = Place(Position(parent) + turn * Position(offsets[i]), turn * Rotation(offsets[i]));
                }
            }
        }

        /// <summary>The joint's path from the Animator, as clips and masks have it. Null if it is not below the Animator.</summary>
        public string PathOf(int joint)
        {
            int parent = Joints[joint].Parent;
            if (parent < 0) return null;
            if (Transforms[parent] == Animator.transform) return Joints[joint].Name;
            string above = PathOf(parent);
            return above == null ? null : above + "/" + Joints[joint].Name;
        }

        public IEnumerable<KeyValuePair<HumanBodyBones, Transform>> HumanBones()
        {
            for (var bone = HumanBodyBones.Hips; Animator.isHuman && bone < HumanBodyBones.LastBone; bone++)
            {
                Transform joint = Animator.GetBoneTransform(bone);
                if (joint != null) yield return new KeyValuePair<HumanBodyBones, Transform>(bone, joint);
            }
        }

        void Gather(Transform top, List<Transform> ends)
        {
            var used = new HashSet<Transform> { top };
            foreach (Transform end in ends)
                for (Transform joint = end; joint != null && used.Add(joint);) joint = joint.parent;
            Transforms.AddRange(top.GetComponentsInChildren<Transform>(true).Where(used.Contains));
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

        static Placement Offset(Transform from, Transform to)
        {
            Quaternion back = Quaternion.Inverse(from.rotation);
            return Place(back * (to.position - from.position), back * to.rotation);
        }

        static Placement Place(Vector3 p, Quaternion q) => new Placement(p.x, p.y, p.z, q.x, q.y, q.z, q.w);
    }

    /// <summary>Finds what a CharacterController stands on.</summary>
    sealed class Floor
    {
        const float Reach = 20;

        readonly Animator animator;
        readonly RaycastHit[] hits = new RaycastHit[32];
        CharacterController body;
        bool searched;
        // A point of the floor on the frame before. Following it also sees platforms that have no Rigidbody.
        Transform platform;
        Vector3 pointInPlatform, pointInWorld;
        double pointTime;

        public Floor(Animator animator) => this.animator = animator;

        public static Footing? Flatten(Ground? known)
        {
            if (!known.HasValue) return null;
            Ground ground = known.Value;
            return new Footing { Grounded = ground.Grounded, Height = ground.Height, Normal = Flatten(ground.Normal), Velocity = Flatten(ground.Velocity) };
        }

        static Triple? Flatten(Vector3? v) => v.HasValue ? new Triple { X = v.Value.x, Y = v.Value.y, Z = v.Value.z } : (Triple?)null;

        public Ground? Read(double time)
        {
            if (!searched) body = animator.GetComponentInParent<CharacterController>();
            searched = true;
            if (body == null) return null;
            var ground = new Ground { Grounded = body.enabled && body.isGrounded };
            Transform before = platform;
            platform = null;
            if (!body.enabled || !FindFloor(ground.Grounded, out RaycastHit hit)) return ground;

            platform = hit.collider.transform;
            ground.Height = hit.point.y;
            ground.Normal = hit.normal;
            if (platform == before && time > pointTime)
                ground.Velocity = (platform.TransformPoint(pointInPlatform) - pointInWorld) / (float)(time - pointTime);
            pointInPlatform = platform.InverseTransformPoint(hit.point);
            pointInWorld = platform.TransformPoint(pointInPlatform);
            pointTime = time;
            return ground;
        }

        bool FindFloor(bool grounded, out RaycastHit nearest)
        {
            Bounds bounds = body.bounds;
            // On a ledge the ray passes the edge, and what lies far below is not the floor.
            float reach = grounded ? bounds.extents.y + bounds.extents.x + body.skinWidth : Reach;
            int count = Physics.RaycastNonAlloc(bounds.center, Vector3.down, hits, reach, Physics.AllLayers, QueryTriggerInteraction.Ignore);
            nearest = default(RaycastHit);
            bool found = false;
            for (int i = 0; i < count; i++)
            {
                Collider other = hits[i].collider;
                if (other.transform.IsChildOf(body.transform) || (found && hits[i].distance >= nearest.distance)) continue;
                if (Physics.GetIgnoreLayerCollision(body.gameObject.layer, other.gameObject.layer)) continue;
                nearest = hits[i];
                found = true;
            }
            return found;
        }
    }

    /// <summary>Copies the meshes that show. The link's thread splits them by material, and encodes them.</summary>
    sealed class Meshes
    {
        const int MaxSurfaces = 1024;
        const int MaxVertices = 2000000;
        const int FramesBetweenSearches = 32;

        readonly Skeleton skeleton;
        readonly Extras extras;
        readonly Link link;
        int frames, surfaces, vertices;
        bool found;

        public Meshes(Skeleton skeleton, Extras extras, Link link)
        {
            this.skeleton = skeleton;
            this.extras = extras;
            this.link = link;
        }

        /// <summary>The renderers that draw a mesh, at the finest level of detail.</summary>
        public static IEnumerable<Renderer> Shown(Animator animator)
        {
            var groups = animator.GetComponentsInChildren<LODGroup>(true).Concat(animator.GetComponentsInParent<LODGroup>(true));
            var coarse = groups.Select(group => group.GetLODs()).Where(levels => levels.Length > 1)
                .SelectMany(levels => levels.Skip(1).SelectMany(level => level.renderers).Except(levels[0].renderers));
            return animator.GetComponentsInChildren<Renderer>(false).Except(coarse).Where(renderer =>
                renderer.enabled && !renderer.forceRenderingOff && renderer.shadowCastingMode != ShadowCastingMode.ShadowsOnly
                && MeshOf(renderer) != null);
        }

        public static bool IsRigid(Renderer renderer) => !(renderer is SkinnedMeshRenderer skin) || skin.bones.Length == 0;

        /// <summary>A character may be spawned hidden, so this looks again until something shows.</summary>
        public void SendOnceShown()
        {
            if (found || skeleton.Joints.Length == 0 || frames++ % FramesBetweenSearches != 0) return;
            foreach (Renderer renderer in Shown(skeleton.Animator))
            {
                found = true;
                extras.Start("a mesh is not sent", renderer.name, Copy(renderer));
            }
        }

        static Mesh MeshOf(Renderer renderer)
        {
            if (renderer is SkinnedMeshRenderer skin) return skin.sharedMesh;
            return renderer is MeshRenderer && renderer.TryGetComponent(out MeshFilter filter) ? filter.sharedMesh : null;
        }

        IEnumerable Copy(Renderer renderer)
        {
            if (renderer == null) yield break;
            Mesh mesh = MeshOf(renderer);
            int count = mesh.vertexCount;
            if (count > MaxVertices - vertices) throw new InvalidOperationException("a capture holds 2,000,000 vertices at most");
            var shared = new Vertices();
            Material[] materials = renderer.sharedMaterials;
            Bind(renderer, mesh, shared);
            yield return null;
#if UNITY_EDITOR
            // This reads a mesh even if its Read/Write is off.
            using (Mesh.MeshDataArray snapshot = UnityEditor.MeshUtility.AcquireReadOnlyMeshData(mesh))
#else
            using (Mesh.MeshDataArray snapshot = Mesh.AcquireReadOnlyMeshData(mesh))
#endif
            {
                Mesh.MeshData data = snapshot[0];
                shared.Positions = Read<Vector3>(count, into => data.GetVertices(into));
                yield return null;
                if (data.HasVertexAttribute(VertexAttribute.Normal)) shared.Normals = Read<Vector3>(count, into => data.GetNormals(into));
                yield return null;
                if (data.HasVertexAttribute(VertexAttribute.TexCoord0)) shared.UVs = Read<Vector2>(count, into => data.GetUVs(0, into));
                yield return null;
                if (!IsRigid(renderer))
                {
                    shared.Weights = mesh.boneWeights;
                    if (shared.Weights.Length != count) throw new InvalidOperationException("its bone weights cannot be read");
                }
                vertices += count;
                // Unity draws only the submeshes that have a material.
                for (int i = 0; i < Math.Min(data.subMeshCount, materials.Length); i++)
                {
                    yield return null;
                    SubMeshDescriptor part = data.GetSubMesh(i);
                    if (part.topology != MeshTopology.Triangles || part.indexCount == 0) continue;
                    if (surfaces == MaxSurfaces) throw new InvalidOperationException("a capture holds 1,024 meshes at most");
                    int[] indices = Read<int>(part.indexCount, into => data.GetIndices(into, i));
                    link.Attach(shared.Lines(surfaces++, indices, NameOf(materials[i]), ColorOf(materials[i])));
                }
            }
        }

        void Bind(Renderer renderer, Mesh mesh, Vertices into)
        {
            if (IsRigid(renderer))
            {
                // What was added since the header rides on the nearest joint above it.
                Transform carrier = renderer.transform;
                while (!skeleton.Transforms.Contains(carrier)) carrier = carrier.parent;
                into.Joints = new[] { skeleton.Transforms.IndexOf(carrier) };
                into.Binds = new[] { carrier == renderer.transform ? Matrix4x4.identity : carrier.worldToLocalMatrix * renderer.transform.localToWorldMatrix };
                return;
            }
            Transform[] bones = ((SkinnedMeshRenderer)renderer).bones;
            Matrix4x4[] binds = mesh.bindposes;
            into.Joints = bones.Take(binds.Length).Select(bone => bone == null ? 0 : skeleton.Transforms.IndexOf(bone)).ToArray();
            into.Binds = binds.Take(bones.Length).ToArray();
            if (into.Joints.Length == 0 || into.Joints.Contains(-1)) throw new InvalidOperationException("its bones are not among the joints");
        }

        static T[] Read<T>(int count, Action<NativeArray<T>> fill) where T : struct
        {
            using (var array = new NativeArray<T>(count, Allocator.TempJob, NativeArrayOptions.UninitializedMemory))
            {
                fill(array);
                return array.ToArray();
            }
        }

        static string NameOf(Material material) => material == null ? null : material.name.Replace(" (Instance)", "");

        static float[] ColorOf(Material material)
        {
            string property = material == null ? null : new[] { "_BaseColor", "_Color" }.FirstOrDefault(name => material.HasProperty(name));
            if (property == null) return null;
            Color color = material.GetColor(property).linear;
            return new[] { color.r, color.g, color.b };
        }

        /// <summary>Plain data, which the link's thread may read.</summary>
        sealed class Vertices
        {
            const int VerticesInLine = 4096;
            const int IndicesInLine = 6 * VerticesInLine;

            public Vector3[] Positions, Normals;
            public Vector2[] UVs;
            public BoneWeight[] Weights;
            public int[] Joints;
            public Matrix4x4[] Binds;

            public IEnumerable<Json> Lines(int id, int[] indices, string material, float[] color)
            {
                // Submeshes share their vertices, and each surface takes only those that it uses.
                int[] used = indices.Distinct().OrderBy(index => index).ToArray();
                int[] renumbered = Array.ConvertAll(indices, index => Array.BinarySearch(used, index));
                int lines = 1 + Math.Max((used.Length - 1) / VerticesInLine, (indices.Length - 1) / IndicesInLine);
                var json = new Json();
                for (int line = 0; line < lines; line++)
                {
                    json.Clear();
                    json.Open('{').Key("mesh").Open('{').Key("id").Number(id);
                    if (line == 0)
                    {
                        if (material != null) json.Key("material").Text(material);
                        if (color != null) json.Key("color").List(color.Select(part => (double)part));
                        json.Key("joints").List(Joints.Select(joint => (double)joint));
                        json.Key("binds").Packed(Binds.SelectMany(bind => Enumerable.Range(0, 16).Select(i => bind[i])).ToArray());
                    }
                    Write(json, used.Skip(line * VerticesInLine).Take(VerticesInLine).ToArray());
                    json.Key("indices").Packed(renumbered.Skip(line * IndicesInLine).Take(IndicesInLine).ToArray());
                    if (line + 1 < lines) json.Key("more").Flag(true);
                    json.Close('}').Close('}').EndLine();
                    yield return json;
                }
            }

            void Write(Json json, int[] chosen)
            {
                json.Key("positions").Packed(Pick(Positions, chosen, 3, (v, i) => v[i]));
                if (Normals != null) json.Key("normals").Packed(Pick(Normals, chosen, 3, (v, i) => v[i]));
                // Unity counts from the bottom left.
                if (UVs != null) json.Key("uvs").Packed(Pick(UVs, chosen, 2, (uv, i) => i == 0 ? uv.x : 1 - uv.y));
                if (Weights == null) return;
                json.Key("influences").Packed(Pick(Weights, chosen, 4, (w, i) =>
                    Math.Min(Joints.Length - 1, i == 0 ? w.boneIndex0 : i == 1 ? w.boneIndex1 : i == 2 ? w.boneIndex2 : w.boneIndex3)));
                json.Key("weights").Packed(Pick(Weights, chosen, 4, (w, i) => i == 0 ? w.weight0 : i == 1 ? w.weight1 : i == 2 ? w.weight2 : w.weight3));
            }

            static TPart[] Pick<T, TPart>(T[] all, int[] chosen, int width, Func<T, int, TPart> part)
            {
                var parts = new TPart[chosen.Length * width];
                for (int i = 0; i < parts.Length; i++) parts[i] = part(all[chosen[i / width]], i % width);
                return parts;
            }
        }
    }

    /// <summary>
    /// Names each clip, and samples it when it first plays. That is done on a hidden copy of the joints, with an Animator
    /// of its own: Unity retargets muscle clips there as it does in the game, and none of the game's scripts or events run.
    /// </summary>
    sealed class Clips
    {
        const int MaxClips = 4096;
        const int MaxKeys = 7200;

        readonly Animator animator;
        readonly Skeleton skeleton;
        readonly Extras extras;
        readonly Link link;
        readonly Dictionary<AnimationClip, string> plainNames = new Dictionary<AnimationClip, string>();
        readonly Dictionary<AnimationClip, string> additiveNames = new Dictionary<AnimationClip, string>();
        readonly HashSet<string> taken = new HashSet<string> { Clip.HeldName };
        /// <summary>For each joint below the Animator, its copy.</summary>
        readonly Transform[] copies;
        GameObject copy;

        public Clips(Animator animator, Skeleton skeleton, Extras extras, Link link)
        {
            this.animator = animator;
            this.skeleton = skeleton;
            this.extras = extras;
            this.link = link;
            copies = new Transform[skeleton.Joints.Length];
        }

        /// <summary>A name that no other clip has, though many a model calls its only clip "mixamo.com".</summary>
        public string NameOf(AnimationClip clip, bool additive, bool footIK)
        {
            Dictionary<AnimationClip, string> names = additive ? additiveNames : plainNames;
            if (names.TryGetValue(clip, out string name)) return name;
            if (taken.Count >= MaxClips) throw new InvalidOperationException("a capture holds 4,096 different clips at most");
            string wanted = additive ? clip.name + " (additive)" : clip.name;
            name = wanted;
            for (int number = 2; !taken.Add(name); number++) name = wanted + " (" + number + ")";
            if (copies.Length > 0) extras.Start("a clip is not sent", name, Sample(clip, name, additive, footIK));
            return names[clip] = name;
        }

        public void DestroyCopy(bool quitting)
        {
            if (copy == null) return;
            // The end of Play leaves a hidden object alone, and no frame follows to carry out a Destroy.
            if (quitting) Object.DestroyImmediate(copy);
            else Object.Destroy(copy);
        }

        IEnumerable MakeCopy()
        {
            copy = new GameObject(animator.name) { hideFlags = HideFlags.HideAndDontSave };
            int top = skeleton.Transforms.IndexOf(animator.transform);
            for (int i = top + 1; i < copies.Length; i++)
            {
                JointInfo joint = skeleton.Joints[i];
                copies[i] = new GameObject(joint.Name) { hideFlags = HideFlags.HideAndDontSave }.transform;
                copies[i].SetParent(joint.Parent == top ? copy.transform : copies[joint.Parent], false);
                yield return null;
            }
            Rest();
            Animator player = copy.AddComponent<Animator>();
            player.fireEvents = false;
            player.logWarnings = false;
            player.cullingMode = AnimatorCullingMode.AlwaysAnimate;
            player.applyRootMotion = animator.applyRootMotion;
            player.avatar = animator.avatar;
        }

        IEnumerable Sample(AnimationClip clip, string name, bool additive, bool footIK)
        {
            if (copy == null)
                foreach (object step in MakeCopy()) yield return step;
            Rest();
            float length = clip.length;
            int keys = 1 + (int)Math.Min(MaxKeys, Math.Ceiling(length * Math.Max(30, Math.Min(120, clip.frameRate)) - 0.01));
            var sampled = new SampledClip { Name = name, Duration = length, Loop = clip.isLooping, Additive = additive, Times = new float[keys] };
            PlayableGraph graph = PlayableGraph.Create("fadescope");
            try
            {
                graph.SetTimeUpdateMode(DirectorUpdateMode.Manual);
                AnimationPlayableOutput output = AnimationPlayableOutput.Create(graph, name, copy.GetComponent<Animator>());
                AnimationClipPlayable playing = Play(graph, clip, footIK);
                AnimationLayerMixerPlayable layers = AnimationLayerMixerPlayable.Create(graph, additive ? 2 : 1);
                // Only Unity knows an additive clip's reference pose. So it adds the clip to a still, which is taken off again.
                layers.ConnectInput(0, additive ? Play(graph, clip, footIK) : playing, 0, 1);
                if (additive)
                {
                    layers.ConnectInput(1, playing, 0, 0);
                    layers.SetLayerAdditive(1, true);
                }
                output.SetSourcePlayable(layers);
                graph.Evaluate(0);
                yield return null;

                List<Channel> channels = FindChannels(graph, keys);
                if (additive) layers.SetInputWeight(1, 1);
                for (int key = 0; key < keys; key++)
                {
                    yield return null;
                    sampled.Times[key] = key == 0 ? 0 : length * key / (keys - 1);
                    // At its very end a loop is back at its start.
                    playing.SetTime(Math.Min(sampled.Times[key], length * 0.99999));
                    graph.Evaluate(0);
                    foreach (Channel channel in channels) channel.Record(key, additive);
                }
                sampled.Tracks = channels.ConvertAll(channel => channel.Track);
            }
            finally
            {
                if (graph.IsValid()) graph.Destroy();
            }
            link.Attach(sampled.Lines());
        }

        static AnimationClipPlayable Play(PlayableGraph graph, AnimationClip clip, bool footIK)
        {
            AnimationClipPlayable playable = AnimationClipPlayable.Create(graph, clip);
            playable.SetApplyFootIK(footIK);
            return playable;
        }

        /// <summary>A build cannot list a clip's curves. So this sets every joint askew, and sees what the clip puts right.</summary>
        List<Channel> FindChannels(PlayableGraph graph, int keys)
        {
            var odd = new Vector3(0.731f, 0.617f, 0.859f);
            var turn = new Quaternion(0.1f, 0.7f, -0.5f, 0.5f);
            foreach (Transform joint in copies)
                if (joint != null) Put(joint, odd, turn, odd);
            graph.Evaluate(0);

            var channels = new List<Channel>();
            for (int i = 0; i < copies.Length; i++)
            {
                Transform joint = copies[i];
                if (joint == null) continue;
                if (joint.localPosition != odd) channels.Add(new Channel(joint, i, Track.Position, keys));
                if (joint.localRotation != turn) channels.Add(new Channel(joint, i, Track.Rotation, keys));
                if (joint.localScale != odd) channels.Add(new Channel(joint, i, Track.Scale, keys));
            }
            Rest();
            graph.Evaluate(0);
            foreach (Channel channel in channels) channel.RememberStill();
            return channels;
        }

        void Rest()
        {
            for (int i = 0; i < copies.Length; i++)
            {
                JointInfo joint = skeleton.Joints[i];
                var scale = new Vector3(joint.Scale[0], joint.Scale[1], joint.Scale[2]);
                if (copies[i] != null) Put(copies[i], Skeleton.Position(joint.Local), Skeleton.Rotation(joint.Local), scale);
            }
        }

        static void Put(Transform joint, Vector3 position, Quaternion rotation, Vector3 scale)
        {
            joint.localPosition = position;
            joint.localRotation = rotation;
            joint.localScale = scale;
        }

        /// <summary>Fills one track from one of the copy's joints.</summary>
        sealed class Channel
        {
            public readonly Track Track;
            readonly Transform joint;
            readonly int keys;
            Vector3 stillVector;
            Quaternion stillRotation;

            public Channel(Transform joint, int index, string path, int keys)
            {
                this.joint = joint;
                this.keys = keys;
                Track = new Track { Joint = index, Path = path };
            }

            Vector3 Vector => Track.Path == Track.Position ? joint.localPosition : joint.localScale;

            public void RememberStill()
            {
                stillVector = Vector;
                stillRotation = joint.localRotation;
            }

            public void Record(int key, bool additive)
            {
                if (Track.Path == Track.Rotation)
                {
                    Quaternion rotation = additive ? Quaternion.Inverse(stillRotation) * joint.localRotation : joint.localRotation;
                    for (int i = 0; i < 4; i++) Track.Set(key, i, rotation[i], keys);
                }
                else
                {
                    Vector3 vector = additive ? Vector - stillVector : Vector;
                    for (int i = 0; i < 3; i++) Track.Set(key, i, vector[i], keys);
                }
            }
        }
    }

    /// <summary>Keeps the link told of each layer's mask and mode, and of the blend trees.</summary>
    sealed class MixTree
    {
        readonly Skeleton skeleton;
        readonly Link link;
        readonly List<LayerMode> layers = new List<LayerMode>();
        readonly Dictionary<string, StateFacts> blends = new Dictionary<string, StateFacts>();
        bool changed;

        public MixTree(Skeleton skeleton, Link link)
        {
            this.skeleton = skeleton;
            this.link = link;
        }

        /// <summary>Layers must first be set in their order.</summary>
        public void SetLayer(int index, LayerMode mode)
        {
            if (index == layers.Count) layers.Add(mode);
            else if (ReferenceEquals(layers[index].Mask, mode.Mask) && layers[index].Additive == mode.Additive) return;
            layers[index] = mode;
            changed = true;
        }

        public void AddBlend(StateFacts state)
        {
            if (blends.ContainsKey(state.Name)) return;
            blends[state.Name] = state;
            changed = true;
        }

        public void SendIfChanged()
        {
            if (!changed) return;
            changed = false;
            Json json = new Json().Open('{').Key("tree").Open('{').Key("layers").Open('[');
            foreach (LayerMode layer in layers)
            {
                json.Open('{');
                if (layer.Mask != null && skeleton.Joints.Length > 0) json.Key("mask").List(JointsOf(layer.Mask));
                if (layer.Additive) json.Key("additive").Flag(true);
                json.Close('}');
            }
            json.Close(']').Key("nodes").Open('[');
            foreach (StateFacts blend in blends.Values)
            {
                json.Open('{').Key("name").Text(blend.Name).Key("kind").Text(blend.BlendKind).Key("by").Open('[');
                foreach (string parameter in blend.BlendParameters) json.Text(parameter);
                json.Close(']').Close('}');
            }
            json.Close(']').Close('}').Close('}').EndLine();
            link.SetTree(json);
        }

        IEnumerable<double> JointsOf(AvatarMask mask)
        {
            var paths = new HashSet<string>(Enumerable.Range(0, mask.transformCount).Where(mask.GetTransformActive).Select(mask.GetTransformPath));
            var bones = skeleton.HumanBones().ToLookup(bone => bone.Value, bone => PartOf(bone.Key));
            for (int i = 0; i < skeleton.Joints.Length; i++)
            {
                string path = skeleton.PathOf(i);
                if (path == null) continue;
                bool moves = bones.Contains(skeleton.Transforms[i])
                    ? mask.GetHumanoidBodyPartActive(bones[skeleton.Transforms[i]].First())
                    : mask.transformCount == 0 || paths.Contains(path);
                if (moves) yield return i;
            }
        }

        static AvatarMaskBodyPart PartOf(HumanBodyBones bone)
        {
            if (bone == HumanBodyBones.Hips) return AvatarMaskBodyPart.Root;
            if (bone == HumanBodyBones.Spine || bone == HumanBodyBones.Chest || bone == HumanBodyBones.UpperChest) return AvatarMaskBodyPart.Body;
            if (bone >= HumanBodyBones.RightThumbProximal) return AvatarMaskBodyPart.RightFingers;
            if (bone >= HumanBodyBones.LeftThumbProximal) return AvatarMaskBodyPart.LeftFingers;
            if (bone >= HumanBodyBones.LeftEye || bone == HumanBodyBones.Neck || bone == HumanBodyBones.Head) return AvatarMaskBodyPart.Head;
            // The limbs' bones are numbered in pairs, the left one odd.
            bool left = (int)bone % 2 == 1;
            if (bone >= HumanBodyBones.LeftShoulder && bone <= HumanBodyBones.RightHand) return left ? AvatarMaskBodyPart.LeftArm : AvatarMaskBodyPart.RightArm;
            return left ? AvatarMaskBodyPart.LeftLeg : AvatarMaskBodyPart.RightLeg;
        }
    }

    /// <summary>Finds a graph that drives an Animator, such as Animancer's or a Timeline's. Only the Editor lists graphs.</summary>
    sealed class GraphFinder
    {
#if UNITY_EDITOR
        // For when nothing plays, since a graph's output may be bound long after the graph was made.
        const int FramesBetweenSearches = 64;

        readonly Animator animator;
        readonly List<PlayableGraph> bound = new List<PlayableGraph>();
        int framesToSearch;

        public GraphFinder(Animator animator)
        {
            this.animator = animator;
            UnityEditor.Playables.Utility.graphCreated += SearchSoon;
        }

        public void Close() => UnityEditor.Playables.Utility.graphCreated -= SearchSoon;

        public PlayableGraph Find()
        {
            if (bound.Count == 0 && animator.runtimeAnimatorController == null) framesToSearch--;
            if (framesToSearch <= 0)
            {
                framesToSearch = FramesBetweenSearches;
                bound.Clear();
                foreach (PlayableGraph graph in UnityEditor.Playables.Utility.GetAllGraphs())
                    if (Mix.FindOutput(graph, animator, out PlayableOutput _) && !graph.Equals(animator.playableGraph)) bound.Add(graph);
            }
            var found = new PlayableGraph();
            foreach (PlayableGraph graph in bound)
            {
                if (!Mix.FindOutput(graph, animator, out PlayableOutput output)) continue;
                bool runs = graph.IsPlaying() || graph.GetTimeUpdateMode() == DirectorUpdateMode.Manual;
                if (runs && output.GetWeight() > 0) found = graph;
            }
            return found;
        }

        void SearchSoon(PlayableGraph created) => framesToSearch = 0;
#else
        public GraphFinder(Animator animator) { }
        public void Close() { }
        public PlayableGraph Find() => new PlayableGraph();
#endif
    }

    /// <summary>Reads layers, clips and parameters into a frame, from a controller or a graph.</summary>
    sealed class Mix
    {
        const int MaxDepth = 64;
        const int MaxCached = 1024;
        const int EmptyFramesBeforeWarning = 120;

        public readonly Frame Frame;
        public readonly Clips Clips;
        public readonly MixTree Tree;
        readonly Animator animator;
        readonly Hints hints;
        readonly Extras extras;
        readonly GraphFinder finder;
        readonly Action findGraph, sendTree;
        readonly Dictionary<PlayableHandle, Controller> graphControllers = new Dictionary<PlayableHandle, Controller>();
        PlayableGraph found;
        RuntimeAnimatorController asset;
        Controller controller;
        int plays, emptyFrames;

        /// <summary>Where in a frame a playable's clips go, and with how much weight.</summary>
        struct Branch
        {
            public Layer Layer;
            public float Weight;
            public int Depth;
            /// <summary>Whether a mixer above shares the layer out among several inputs.</summary>
            public bool Mixed;
            /// <summary>The name and id of a named playable above, if there is one.</summary>
            public string Node;
            public int Id;
        }

        public Mix(Animator animator, Frame frame, Clips clips, MixTree tree, Hints hints, Extras extras)
        {
            this.animator = animator;
            this.hints = hints;
            this.extras = extras;
            Frame = frame;
            Clips = clips;
            Tree = tree;
            finder = new GraphFinder(animator);
            findGraph = extras.Guard("graphs are not looked for", () => found = finder.Find());
            sendTree = extras.Guard("masks and blend trees are not sent", tree.SendIfChanged);
        }

        public static bool FindOutput(PlayableGraph graph, Animator target, out PlayableOutput output)
        {
            int outputs = graph.IsValid() ? graph.GetOutputCount() : 0;
            for (int i = 0; i < outputs; i++)
            {
                output = graph.GetOutput(i);
                if (!output.IsOutputValid() || !output.IsPlayableOutputOfType<AnimationPlayableOutput>()) continue;
                if (((AnimationPlayableOutput)output).GetTarget() == target && output.GetSourcePlayable().IsValid()) return true;
            }
            output = default(PlayableOutput);
            return false;
        }

        public int NewPlay() => ++plays;

        public void Close() => finder.Close();

        /// <summary>Drops what was remembered of transitions, after frames that were not read.</summary>
        public void Forget()
        {
            controller?.Forget();
            foreach (var entry in graphControllers) entry.Value.Forget();
        }

        public Layer AddLayer(float weight, LayerMode mode)
        {
            int index = Frame.LayerCount;
            if (hints.Layers.TryGetValue(index, out LayerMode told))
            {
                mode.Mask = told.Mask;
                mode.Additive |= told.Additive;
            }
            if (index < Frame.MaxLayers) Tree.SetLayer(index, mode);
            return Frame.AddLayer(weight, mode.Additive);
        }

        public void Read(PlayableGraph graph, string state)
        {
            if (!animator.isActiveAndEnabled || !animator.isInitialized) return;
            if (!graph.IsValid())
            {
                findGraph();
                graph = found;
            }
            RuntimeAnimatorController current = animator.runtimeAnimatorController;
            Layer layer = null;
            if (graph.IsValid() || current == null)
            {
                controller?.Forget();
                layer = ReadGraph(graph.IsValid() ? graph : animator.playableGraph);
            }
            else if (animator.layerCount > 0)
            {
                if (current != asset || controller.LayerCount != animator.layerCount)
                    controller = NewController(new AnimatorSource(animator), asset = current);
                controller.Read(layer = AddLayer(1, controller.BaseMode), 1, false);
            }
            if (layer != null && state != null) layer.State = state;
            if (layer == null && ++emptyFrames == EmptyFramesBeforeWarning)
                extras.Warn("no weights are sent", "the Animator has no controller, so set FadescopeCapture.Graph to its graph");
            sendTree();
        }

        Layer ReadGraph(PlayableGraph graph)
        {
            if (!FindOutput(graph, animator, out PlayableOutput output)) return null;
            Playable source = output.GetSourcePlayable();
            // Such a node, as at the top of a Timeline, feeds each output from the input of the same number.
            int port = output.GetSourceOutputPort();
            if (source.GetTraversalMode() == PlayableTraversalMode.Passthrough && port < source.GetInputCount())
                source = source.GetInput(port);
            Layer layer = AddLayer(1, new LayerMode());
            Walk(source, new Branch { Layer = layer, Weight = 1 });
            return layer;
        }

        void Walk(Playable node, Branch branch)
        {
            if (++branch.Depth > MaxDepth || !node.IsValid()) return;
            if (branch.Node == null)
            {
                hints.NodeNames.TryGetValue(node.GetHandle(), out branch.Node);
                branch.Id = node.GetHandle().GetHashCode() & int.MaxValue;
            }
            if (node.IsPlayableOfType<AnimationClipPlayable>())
            {
                ReadClip((AnimationClipPlayable)node, branch);
                return;
            }
            if (node.IsPlayableOfType<AnimatorControllerPlayable>())
            {
                ControllerOf(node).Read(branch.Layer, branch.Weight, branch.Mixed);
                return;
            }

            int inputs = node.GetInputCount();
            bool layered = node.IsPlayableOfType<AnimationLayerMixerPlayable>();
            // A script, a job or a lone layer with one input hands it on, whatever its weight.
            bool weighs = inputs > 1 || node.IsPlayableOfType<AnimationMixerPlayable>();
            for (int i = 0; i < inputs; i++)
            {
                Branch below = branch;
                if (weighs) below.Weight *= node.GetInputWeight(i);
                below.Mixed |= inputs > 1 && !layered;
                if (layered && i > 0)
                {
                    var mode = new LayerMode { Additive = ((AnimationLayerMixerPlayable)node).IsLayerAdditive((uint)i) };
                    below = new Branch { Layer = AddLayer(below.Weight, mode), Weight = 1, Depth = branch.Depth };
                }
                Walk(node.GetInput(i), below);
            }
        }

        void ReadClip(AnimationClipPlayable playable, Branch branch)
        {
            if (Math.Abs(branch.Weight) < Clip.Negligible) return;
            AnimationClip clip = playable.GetAnimationClip();
            if (clip == null) return;
            double time = playable.GetTime(), length = clip.length;
            if (!clip.isLooping) time = Math.Max(0, Math.Min(time, length));
            else if (time < 0 && length > 0) time -= Math.Floor(time / length) * length;
            string name = Clips.NameOf(clip, branch.Layer.Additive, playable.GetApplyFootIK());
            branch.Layer.Add(new Clip { Name = name, Node = branch.Node, Id = branch.Id, Weight = branch.Weight, Time = time });
        }

        Controller ControllerOf(Playable node)
        {
            if (graphControllers.TryGetValue(node.GetHandle(), out Controller known)) return known;
            if (graphControllers.Count >= MaxCached) graphControllers.Clear();
            var source = new PlayableSource((AnimatorControllerPlayable)node);
            return graphControllers[node.GetHandle()] = NewController(source, animator.runtimeAnimatorController);
        }

        Controller NewController(IControllerSource source, RuntimeAnimatorController controllerAsset)
        {
            LayerFacts[] facts = Enumerable.Range(0, source.LayerCount()).Select(i => new LayerFacts { Name = source.LayerName(i) }).ToArray();
            extras.Guard("the controller's asset is not read", () => LayerFacts.Learn(facts, controllerAsset))();
            return new Controller(source, this, facts);
        }
    }

    /// <summary>What only the Editor knows of a state.</summary>
    sealed class StateFacts
    {
        public string Name;
        /// <summary>The hashes of parameters that drive the state's time and cycle offset, where any do.</summary>
        public int? TimeParameter { get; set; }
        public int? OffsetParameter { get; set; }
        public float CycleOffset { get; set; }
        public bool FootIK { get; set; }
        /// <summary>Null unless the state's motion is a blend tree.</summary>
        public string BlendKind { get; set; }
        public readonly List<string> BlendParameters = new List<string>();
        public readonly List<Leaf> Leaves = new List<Leaf>();

        public sealed class Leaf
        {
            public AnimationClip Clip { get; set; }
            public bool Reversed { get; set; }
            public float CycleOffset { get; set; }
            /// <summary>The parameters' hashes, and the values at which this leaf plays alone.</summary>
            public KeyValuePair<int, float>[] Place { get; set; }
        }

        /// <summary>Unity lists clips and not leaves. A walk that is also reversed is two, and the nearer one plays.</summary>
        public Leaf LeafOf(AnimationClip clip, IControllerSource source)
        {
            Leaf nearest = null;
            foreach (Leaf leaf in Leaves)
                if (leaf.Clip == clip && (nearest == null || Distance(leaf, source) < Distance(nearest, source))) nearest = leaf;
            return nearest;
        }

        static float Distance(Leaf leaf, IControllerSource source)
        {
            float sum = 0;
            foreach (var axis in leaf.Place)
            {
                float gap = source.Float(axis.Key) - axis.Value;
                sum += gap * gap;
            }
            return sum;
        }
    }

    /// <summary>A controller's layer as its asset has it. In a build there is only the name.</summary>
    sealed class LayerFacts
    {
        public string Name;
        public LayerMode Mode { get; private set; }
        /// <summary>By the hash of the full path, and by that of the name alone.</summary>
        public readonly Dictionary<int, StateFacts> States = new Dictionary<int, StateFacts>();
        public readonly Dictionary<int, string> TransitionNames = new Dictionary<int, string>();

        public static void Learn(LayerFacts[] facts, RuntimeAnimatorController asset)
        {
#if UNITY_EDITOR
            var overrides = asset as AnimatorOverrideController;
            var controller = (overrides != null ? overrides.runtimeAnimatorController : asset) as AnimatorController;
            if (controller == null) return;
            AnimatorControllerLayer[] layers = controller.layers;
            // A controller in a graph need not be the Animator's own.
            if (!layers.Select(layer => layer.name).SequenceEqual(facts.Select(layer => layer.Name))) return;
            for (int i = 0; i < layers.Length; i++)
            {
                AnimatorControllerLayer layer = layers[i];
                facts[i].Mode = new LayerMode { Mask = layer.avatarMask, Additive = i > 0 && layer.blendingMode == AnimatorLayerBlendingMode.Additive };
                AnimatorStateMachine machine = layers[layer.syncedLayerIndex < 0 ? i : layer.syncedLayerIndex].stateMachine;
                if (machine != null) facts[i].LearnMachine(machine, layer.name, layer, overrides);
            }
#endif
        }

#if UNITY_EDITOR
        void LearnMachine(AnimatorStateMachine machine, string path, AnimatorControllerLayer layer, AnimatorOverrideController overrides)
        {
            LearnTransitions(machine.anyStateTransitions);
            foreach (ChildAnimatorState child in machine.states)
            {
                AnimatorState state = child.state;
                var facts = new StateFacts { Name = state.name, CycleOffset = state.cycleOffset, FootIK = state.iKOnFeet };
                if (state.timeParameterActive) facts.TimeParameter = Animator.StringToHash(state.timeParameter);
                if (state.cycleOffsetParameterActive) facts.OffsetParameter = Animator.StringToHash(state.cycleOffsetParameter);
                if ((layer.syncedLayerIndex < 0 ? state.motion : layer.GetOverrideMotion(state)) is BlendTree tree)
                {
                    facts.BlendKind = "Blend Tree " + tree.blendType;
                    LearnLeaves(facts, tree, new KeyValuePair<int, float>[0], overrides);
                }
                States[state.nameHash] = States[Animator.StringToHash(path + "." + state.name)] = facts;
                LearnTransitions(state.transitions);
            }
            foreach (ChildAnimatorStateMachine child in machine.stateMachines)
                LearnMachine(child.stateMachine, path + "." + child.stateMachine.name, layer, overrides);
        }

        void LearnTransitions(AnimatorStateTransition[] transitions)
        {
            foreach (AnimatorStateTransition transition in transitions)
                if (!string.IsNullOrEmpty(transition.name)) TransitionNames[Animator.StringToHash(transition.name)] = transition.name;
        }

        static void LearnLeaves(StateFacts facts, BlendTree tree, KeyValuePair<int, float>[] above, AnimatorOverrideController overrides)
        {
            foreach (ChildMotion child in tree.children)
            {
                var place = new List<KeyValuePair<int, float>>(above);
                Action<string, float> at = (parameter, value) =>
                {
                    if (!facts.BlendParameters.Contains(parameter)) facts.BlendParameters.Add(parameter);
                    place.Add(new KeyValuePair<int, float>(Animator.StringToHash(parameter), value));
                };
                if (tree.blendType == BlendTreeType.Direct) at(child.directBlendParameter, 1);
                else if (tree.blendType == BlendTreeType.Simple1D) at(tree.blendParameter, child.threshold);
                else
                {
                    at(tree.blendParameter, child.position.x);
                    at(tree.blendParameterY, child.position.y);
                }

                if (child.motion is BlendTree inner) LearnLeaves(facts, inner, place.ToArray(), overrides);
                if (!(child.motion is AnimationClip clip) || clip == null) continue;
                AnimationClip played = overrides != null && overrides[clip] != null ? overrides[clip] : clip;
                facts.Leaves.Add(new StateFacts.Leaf { Clip = played, Reversed = child.timeScale < 0, CycleOffset = child.cycleOffset, Place = place.ToArray() });
            }
        }
#endif
    }

    /// <summary>Follows the state machines of one controller from frame to frame.</summary>
    sealed class Controller
    {
        readonly IControllerSource source;
        readonly Mix mix;
        readonly Machine[] machines;
        readonly AnimatorControllerParameter[] parameters;
        readonly int[] parameterHashes;

        public Controller(IControllerSource source, Mix mix, LayerFacts[] layers)
        {
            this.source = source;
            this.mix = mix;
            parameters = source.Parameters();
            parameterHashes = Array.ConvertAll(parameters, parameter => parameter.nameHash);
            machines = layers.Select((facts, index) => new Machine(source, mix, index, facts)).ToArray();
        }

        public int LayerCount => machines.Length;
        public LayerMode BaseMode => machines[0].Facts.Mode;

        public void Forget()
        {
            foreach (Machine machine in machines) machine.Forget();
        }

        /// <summary>If the first layer is mixed with other playables, the controller's switches are not all of that layer's.</summary>
        public void Read(Layer first, float weight, bool mixed)
        {
            for (int i = 0; i < machines.Length; i++)
            {
                // The first layer always counts in full, whatever GetLayerWeight says of it.
                if (i == 0) machines[i].Read(first, weight, !mixed);
                else machines[i].Read(mix.AddLayer(weight * source.LayerWeight(i), machines[i].Facts.Mode), 1, true);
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
    }

    /// <summary>Follows one layer's state machine.</summary>
    sealed class Machine
    {
        static readonly StateFacts Empty = new StateFacts { Name = "(empty)" };

        public readonly LayerFacts Facts;
        readonly IControllerSource source;
        readonly Mix mix;
        readonly int index;
        readonly List<AnimatorClipInfo> currentClips = new List<AnimatorClipInfo>(), nextClips = new List<AnimatorClipInfo>();
        /// <summary>What an interruption was fading to on the frame before.</summary>
        readonly List<AnimatorClipInfo> arriving = new List<AnimatorClipInfo>();
        // As on the frame before.
        AnimatorStateInfo current, next;
        int currentPlay, nextPlay, heldPlay, reportedPlay;
        float progress, shownWeight;
        string reportedState;
        /// <summary>The weight of the pose that an interruption froze, when it froze. Otherwise 0.</summary>
        float heldWeight;
        /// <summary>Brings the current clips up to full weight, on a frame when they are those of the frame before.</summary>
        float currentScale;

        public Machine(IControllerSource source, Mix mix, int index, LayerFacts facts)
        {
            this.source = source;
            this.mix = mix;
            this.index = index;
            Facts = facts;
        }

        bool Fading => next.fullPathHash != 0;

        public void Forget()
        {
            next = new AnimatorStateInfo();
            heldWeight = 0;
            reportedState = null;
            arriving.Clear();
        }

        public void Read(Layer layer, float share, bool ownsSwitches)
        {
            AnimatorTransitionInfo transition = Advance();
            // Unity's clip weights already include the transition's.
            shownWeight = 0;
            if (heldWeight > 0)
            {
                shownWeight = heldWeight * (1 - (nextClips.Count > 0 ? Sum(nextClips) : progress));
                layer.Add(new Clip { Name = Clip.HeldName, Id = heldPlay, Weight = shownWeight * share, Held = true });
            }
            else
            {
                Show(layer, current, currentClips, currentPlay, share);
            }
            if (Fading) Show(layer, next, nextClips, nextPlay, share);

            // From a transition's first frame, the state is the next one.
            string state = (Fading ? FactsOf(next, nextClips) : FactsOf(current, currentClips)).Name;
            int play = Fading ? nextPlay : currentPlay;
            layer.Name = layer.Name ?? Facts.Name;
            if (share >= 0.5f || layer.State == null) layer.State = state;
            if (ownsSwitches)
            {
                layer.Current = play;
                if (play != reportedPlay && reportedState != null) layer.Switch = Describe(transition, state);
            }
            reportedPlay = play;
            reportedState = state;
        }

        /// <summary>Reads the states, and gives each one that has started a new play.</summary>
        AnimatorTransitionInfo Advance()
        {
            AnimatorStateInfo before = current, wasNext = next;
            current = source.Current(index, currentClips);
            next = source.Next(index, nextClips);
            AnimatorTransitionInfo transition = Fading ? source.Transition(index) : new AnimatorTransitionInfo();
            bool wasFading = wasNext.fullPathHash != 0;
            bool sameFade = wasFading && next.fullPathHash == wasNext.fullPathHash && transition.normalizedTime >= progress;
            progress = transition.normalizedTime;

            bool interrupted = wasFading && !sameFade && Fading && currentClips.Count == 0;
            if (wasFading && !sameFade && !interrupted && current.fullPathHash == wasNext.fullPathHash)
            {
                currentPlay = nextPlay;
                // On an interruption's last frame Unity lists no clips at all.
                if (currentClips.Count == 0) currentClips.AddRange(arriving);
                else arriving.Clear();
            }
            else
            {
                arriving.Clear();
                if (current.fullPathHash != before.fullPathHash || (!Fading && Rewound(before))) currentPlay = mix.NewPlay();
            }
            currentScale = arriving.Count > 0 && Sum(arriving) > 0 ? 1 / Sum(arriving) : 1;

            if (!sameFade)
            {
                // Unity fades on from a still of the frame before, and no longer lists the clips in it.
                heldWeight = interrupted ? shownWeight : 0;
                if (interrupted) heldPlay = mix.NewPlay();
                if (Fading) nextPlay = mix.NewPlay();
            }
            arriving.Clear();
            if (heldWeight > 0)
                foreach (AnimatorClipInfo info in nextClips) arriving.Add(info);
            return transition;
        }

        /// <summary>Whether Animator.Play started the same state again.</summary>
        bool Rewound(AnimatorStateInfo before) =>
            current.normalizedTime < before.normalizedTime && current.speedMultiplier >= 0 && before.speedMultiplier >= 0
            && !FactsOf(current, currentClips).TimeParameter.HasValue;

        Switch Describe(AnimatorTransitionInfo transition, string state)
        {
            if (!Fading) return new Switch { Name = reportedState + " -> " + state };
            bool authored = transition.fullPathHash != 0;
            string from = authored && transition.anyState ? "AnyState" : heldWeight > 0 ? reportedState : FactsOf(current, currentClips).Name;
            return new Switch
            {
                Name = Facts.TransitionNames.TryGetValue(transition.userNameHash, out string name) ? name : from + " -> " + state,
                Setting = authored ? "Transition Duration" : "the duration passed to CrossFade",
                Duration = transition.duration * (transition.durationUnit == DurationUnit.Fixed ? 1 : current.length)
            };
        }

        void Show(Layer layer, AnimatorStateInfo state, List<AnimatorClipInfo> clips, int play, float share)
        {
            StateFacts facts = FactsOf(state, clips);
            if (facts.BlendKind != null) mix.Tree.AddBlend(facts);
            double count = facts.TimeParameter.HasValue ? source.Float(facts.TimeParameter.Value) : state.normalizedTime;
            float offset = facts.OffsetParameter.HasValue ? source.Float(facts.OffsetParameter.Value) : facts.CycleOffset;
            foreach (AnimatorClipInfo info in clips)
            {
                AnimationClip clip = info.clip;
                if (clip == null) continue;
                float weight = info.weight * (clips == currentClips ? currentScale : 1);
                shownWeight += weight;
                StateFacts.Leaf leaf = facts.LeafOf(clip, source);
                double phase = count + offset + (leaf?.CycleOffset ?? 0);
                // A negative multiplier makes normalizedTime count down. With a negative speed, on the state or on a
                // leaf, it counts up while the clip plays from its end.
                if (state.speed < 0 != (leaf?.Reversed ?? false)) phase = 1 - phase;
                phase = clip.isLooping ? phase - Math.Floor(phase) : Math.Max(0, Math.Min(1, phase));
                string name = mix.Clips.NameOf(clip, layer.Additive, facts.FootIK);
                layer.Add(new Clip { Name = name, Node = facts.Name, Id = play, Weight = weight * share, Time = phase * clip.length });
            }
        }

        static float Sum(List<AnimatorClipInfo> clips)
        {
            float sum = 0;
            foreach (AnimatorClipInfo info in clips) sum += info.weight;
            return sum;
        }

        // A build keeps only the hashes of states, so there a state is named after a clip of its own.
        StateFacts FactsOf(AnimatorStateInfo state, List<AnimatorClipInfo> clips)
        {
            if (Facts.States.TryGetValue(state.fullPathHash, out StateFacts facts)) return facts;
            if (Facts.States.TryGetValue(state.shortNameHash, out facts)) return facts;
            var heaviest = new AnimatorClipInfo();
            foreach (AnimatorClipInfo info in clips)
                if (info.clip != null && info.weight >= heaviest.weight) heaviest = info;
            return heaviest.clip == null ? Empty : Facts.States[state.fullPathHash] = new StateFacts { Name = heaviest.clip.name };
        }
    }

    /// <summary>What Animator and AnimatorControllerPlayable both have, though they share no interface.</summary>
    interface IControllerSource
    {
        int LayerCount();
        string LayerName(int layer);
        float LayerWeight(int layer);
        AnimatorStateInfo Current(int layer, List<AnimatorClipInfo> clips);
        AnimatorStateInfo Next(int layer, List<AnimatorClipInfo> clips);
        AnimatorTransitionInfo Transition(int layer);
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
        public AnimatorTransitionInfo Transition(int layer) => animator.GetAnimatorTransitionInfo(layer);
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
        public AnimatorTransitionInfo Transition(int layer) => playable.GetAnimatorTransitionInfo(layer);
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

    /// <summary>A position and a rotation.</summary>
    struct Placement
    {
        public static readonly Placement Origin = new Placement(0, 0, 0, 0, 0, 0, 1);
        public readonly float X, Y, Z, QX, QY, QZ, QW;

        public Placement(float x, float y, float z, float qx, float qy, float qz, float qw)
        {
            X = x;
            Y = y;
            Z = z;
            QX = qx;
            QY = qy;
            QZ = qz;
            QW = qw;
        }

        public bool IsUsable
        {
            get
            {
                float norm = QX * QX + QY * QY + QZ * QZ + QW * QW;
                return Json.Fits(X) && Json.Fits(Y) && Json.Fits(Z) && norm > 0.5f && norm < 2;
            }
        }

        public void Write(Json json) => json.Number(X).Number(Y).Number(Z).Number(QX).Number(QY).Number(QZ).Number(QW);
    }

    sealed class JointInfo
    {
        public string Name { get; set; }
        /// <summary>-1 for the top joint.</summary>
        public int Parent { get; set; }
        public Placement Local { get; set; }
        public float[] Scale { get; set; }
    }

    struct Triple
    {
        public float X { get; set; }
        public float Y { get; set; }
        public float Z { get; set; }
    }

    /// <summary>A frame's ground.</summary>
    struct Footing
    {
        public bool Grounded { get; set; }
        public float? Height { get; set; }
        public Triple? Normal { get; set; }
        public Triple? Velocity { get; set; }

        public void Write(Json json)
        {
            json.Open('{').Key("grounded").Flag(Grounded);
            if (Height.HasValue && Json.Fits(Height.Value)) json.Key("height").Number(Height.Value);
            if (Normal is Triple up && Math.Abs(up.X) + Math.Abs(up.Y) + Math.Abs(up.Z) > 0.01) Write(json, "normal", up);
            if (Velocity.HasValue) Write(json, "velocity", Velocity.Value);
            json.Close('}');
        }

        static void Write(Json json, string key, Triple v)
        {
            if (Json.Fits(v.X) && Json.Fits(v.Y) && Json.Fits(v.Z)) json.Key(key).Open('[').Number(v.X).Number(v.Y).Number(v.Z).Close(']');
        }
    }

    /// <summary>A clip as it plays on one frame.</summary>
    struct Clip
    {
        public const float Negligible = 1e-6f;
        public const string HeldName = "(held pose)";

        public string Name { get; set; }
        public string Node { get; set; }
        /// <summary>Stays the same for as long as this play of the node lasts.</summary>
        public int Id { get; set; }
        public float Weight { get; set; }
        public double Time { get; set; }
        public bool Held { get; set; }
    }

    sealed class Switch
    {
        public string Name { get; set; }
        public string Setting { get; set; }
        public float Duration { get; set; }
    }

    sealed class Layer
    {
        const int MaxClips = 128;

        public string Name, State;
        public float Weight;
        public bool Additive;
        public int? Current;
        public Switch Switch;
        readonly List<Clip> clips = new List<Clip>();

        public void Add(Clip clip)
        {
            if (Math.Abs(clip.Weight) < Clip.Negligible) return;
            for (int i = 0; i < clips.Count; i++)
            {
                // A blend tree may list a clip twice, and a graph may reach one by two ways.
                if (clips[i].Id != clip.Id || clips[i].Name != clip.Name) continue;
                clip.Weight += clips[i].Weight;
                clips[i] = clip;
                return;
            }
            if (clips.Count < MaxClips) clips.Add(clip);
        }

        public void Reset(float weight, bool additive)
        {
            Name = State = null;
            Weight = weight;
            Additive = additive;
            Current = null;
            Switch = null;
            clips.Clear();
        }

        /// <summary>Returns false if a number had to be replaced or a clip left out.</summary>
        public bool Write(Json json)
        {
            bool sound = Json.Fits(Weight);
            json.Open('{');
            if (Name != null) json.Key("name").Text(Name);
            if (State != null) json.Key("state").Text(State);
            if (Current.HasValue) json.Key("current").Number(Current.Value);
            if (Switch != null)
            {
                json.Key("switch").Open('{').Key("name").Text(Switch.Name);
                if (Switch.Setting != null) json.Key("setting").Text(Switch.Setting);
                if (Json.Fits(Switch.Duration) && Switch.Duration >= 0) json.Key("duration").Number(Switch.Duration);
                json.Close('}');
            }
            json.Key("weight").Number(Weight).Key("clips").Open('[');
            foreach (Clip clip in clips)
            {
                if (!Json.Fits(clip.Weight) || !Json.Fits(clip.Time))
                {
                    sound = false;
                    continue;
                }
                json.Open('{').Key("name").Text(clip.Name).Key("id").Number(clip.Id);
                if (clip.Node != null) json.Key("node").Text(clip.Node);
                if (clip.Held) json.Key("held").Flag(true);
                json.Key("weight").Number(clip.Weight).Key("time").Number(clip.Time).Close('}');
            }
            json.Close(']').Close('}');
            return sound;
        }
    }

    /// <summary>A joint's position, rotation or scale at each of a clip's times.</summary>
    sealed class Track
    {
        public const string Position = "position", Rotation = "rotation", Scale = "scale";
        const float Unchanged = 1e-6f;

        public int Joint { get; set; }
        public string Path { get; set; }
        /// <summary>Only the first key, for as long as the others equal it.</summary>
        public float[] Values { get; private set; }

        public bool IsConstant => Values.Length == Width;
        int Width => Path == Rotation ? 4 : 3;

        /// <summary>Keys must be set in their order.</summary>
        public void Set(int key, int part, float value, int keys)
        {
            if (!Json.Fits(value)) throw new ArithmeticException("it has a value that is not finite");
            Values = Values ?? new float[Width];
            if (key > 0 && IsConstant)
            {
                if (Math.Abs(value - Values[part]) < Unchanged) return;
                float[] first = Values;
                Values = new float[keys * Width];
                for (int i = 0; i < (key + 1) * Width; i++) Values[i] = first[i % Width];
            }
            Values[key * Width + part] = value;
        }
    }

    /// <summary>A clip's keys, which the link's thread encodes.</summary>
    sealed class SampledClip
    {
        const int BytesBeforeNewLine = 1 << 18;

        public string Name { get; set; }
        public float Duration { get; set; }
        public bool Loop { get; set; }
        public bool Additive { get; set; }
        public float[] Times { get; set; }
        public List<Track> Tracks { get; set; }

        public IEnumerable<Json> Lines()
        {
            var json = new Json();
            int next = 0;
            do
            {
                json.Clear();
                json.Open('{').Key("clip").Open('{').Key("name").Text(Name).Key("duration").Number(Duration).Key("loop").Flag(Loop);
                if (Additive) json.Key("additive").Flag(true);
                json.Key("tracks").Open('[');
                while (next < Tracks.Count && json.Length < BytesBeforeNewLine)
                {
                    Track track = Tracks[next++];
                    json.Open('{').Key("joint").Number(track.Joint).Key("path").Text(track.Path);
                    json.Key("times").Packed(track.IsConstant ? new float[1] : Times).Key("values").Packed(track.Values).Close('}');
                }
                json.Close(']');
                if (next < Tracks.Count) json.Key("more").Flag(true);
                json.Close('}').Close('}').EndLine();
                yield return json;
            } while (next < Tracks.Count);
        }
    }

    static class Header
    {
        const int MaxJoints = 4096;

        /// <summary>The first line. Rest may be null.</summary>
        public static byte[] Write(string source, string character, JointInfo[] joints, Placement[] rest, bool hasRootMotion)
        {
            if (joints.Length > MaxJoints) throw new ArgumentException("the character has more than 4,096 joints");
            var json = new Json();
            json.Open('{').Key("format").Text("fadescope capture").Key("version").Number(2);
            json.Key("source").Text(source).Key("character").Text(character);
            json.Key("handed").Text("left").Key("up").Text("y");
            if (hasRootMotion) json.Key("root_motion").Flag(true);
            if (joints.Length > 0)
            {
                json.Key("joints").Open('[');
                foreach (JointInfo joint in joints)
                {
                    json.Open('{').Key("name").Text(joint.Name);
                    if (joint.Parent >= 0) json.Key("parent").Number(joint.Parent);
                    json.Key("local").Open('[');
                    (joint.Local.IsUsable ? joint.Local : Placement.Origin).Write(json);
                    foreach (float scale in joint.Scale) json.Number(scale);
                    json.Close(']');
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
        public const int MaxLayers = 32;
        const int MaxEvents = 256;

        public Placement Root = Placement.Origin;
        public Placement[] Pose = new Placement[0];
        public Footing? Ground;
        public string Keys;
        public float? Yaw;
        public bool Teleport;

        readonly Json json = new Json();
        readonly List<Layer> layers = new List<Layer>();
        readonly List<string> events = new List<string>();
        readonly Dictionary<string, double> numbers = new Dictionary<string, double>();
        readonly Dictionary<string, bool> flags = new Dictionary<string, bool>();
        JointInfo[] joints = new JointInfo[0];
        int dropped;
        double lastTime = double.NegativeInfinity, timeShift;
        bool started, sound, wasSound = true;

        public int LayerCount { get; private set; }

        public void SetJoints(JointInfo[] all)
        {
            joints = all;
            Pose = new Placement[all.Length];
        }

        public Layer AddLayer(float weight, bool additive)
        {
            if (LayerCount == layers.Count) layers.Add(new Layer());
            layers[LayerCount].Reset(weight, additive);
            return layers[LayerCount++];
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

        /// <summary>Throws the frame away while nobody listens. The next one is the first of a connection.</summary>
        public void Restart()
        {
            Clear();
            Teleport = started = false;
            dropped = 0;
        }

        /// <summary>Throws the frame away, and counts it in the next one that is sent.</summary>
        public void Drop()
        {
            Clear();
            if (started) dropped++;
        }

        public void Send(double time, Link link)
        {
            if (Json.Fits(time) && Write(time) && link.Offer(json.Bytes, json.Length))
            {
                Restart();
                started = true;
            }
            else
            {
                Drop();
            }
        }

        void Clear()
        {
            LayerCount = 0;
            Ground = null;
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
            json.Open('{').Key("time").Number(lastTime);
            WritePose();
            Ground?.Write(json.Key("ground"));
            if (dropped > 0) json.Key("dropped").Number(dropped);
            if (Keys != null) json.Key("keys").Text(Keys);
            if (Yaw.HasValue && Json.Fits(Yaw.Value)) json.Key("yaw").Number(Yaw.Value);
            WriteParams();
            if (LayerCount > 0)
            {
                json.Key("layers").Open('[');
                for (int i = 0; i < Math.Min(LayerCount, MaxLayers); i++) sound &= layers[i].Write(json);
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
            string broken = FirstUnusable();
            if (broken != null)
            {
                json.Key("nan").Text(broken);
                return;
            }
            Root.Write(json.Key("root").Open('['));
            json.Close(']');
            if (Pose.Length == 0) return;
            json.Key("pose").Open('[');
            for (int i = 0; i < Pose.Length; i++) Pose[i].Write(json);
            json.Close(']');
        }

        string FirstUnusable()
        {
            for (int i = 0; i < Pose.Length; i++)
                if (!Pose[i].IsUsable) return joints[i].Name;
            return Root.IsUsable ? null : "root";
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

        public Json List(IEnumerable<double> values)
        {
            Open('[');
            foreach (double value in values) Number(value);
            return Close(']');
        }

        /// <summary>Writes base64, with 0 for a value that does not fit.</summary>
        public Json Packed(float[] values) => Base64(Array.ConvertAll(values, value => Fits(value) ? value : 0));

        public Json Packed(int[] values) => Base64(values);

        // Unity runs only on little-endian machines.
        Json Base64(Array values)
        {
            var raw = new byte[Buffer.ByteLength(values)];
            Buffer.BlockCopy(values, 0, raw, 0, raw.Length);
            return Text(Convert.ToBase64String(raw));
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
        readonly List<IEnumerable<Json>> attachments = new List<IEnumerable<Json>>();
        Json tree;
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

        /// <summary>Adds the lines of a clip or mesh. They are made on the writer's thread, anew for each connection.</summary>
        public void Attach(IEnumerable<Json> lines)
        {
            lock (gate)
            {
                attachments.Add(lines);
                Monitor.Pulse(gate);
            }
        }

        /// <summary>Replaces the tree's line, which each connection gets too.</summary>
        public void SetTree(Json line)
        {
            lock (gate)
            {
                tree = line;
                Monitor.Pulse(gate);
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
            for (int number = 1; File.Exists(path); number++)
            {
                string aside = Path.ChangeExtension(path, number + Path.GetExtension(path));
                if (!File.Exists(aside)) File.Move(path, aside);
            }
            using (var stream = new FileStream(path, FileMode.CreateNew, FileAccess.Write, FileShare.Read)) Pump(stream);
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

        /// <summary>Writes the frames that wait, then one line of an attachment, and so on by turns.</summary>
        void Pump(Stream stream)
        {
            stream.Write(header, 0, header.Length);
            IEnumerator<Json> attachment = null;
            int attached = 0;
            Json sentTree = null;
            while (true)
            {
                stream.Flush();
                int length;
                Json newTree;
                lock (gate)
                {
                    while (queued == 0 && attachment == null && attached == attachments.Count && tree == sentTree)
                    {
                        if (closing) return;
                        Monitor.Wait(gate);
                    }
                    if (attachment == null && attached < attachments.Count) attachment = attachments[attached++].GetEnumerator();
                    newTree = tree == sentTree ? null : sentTree = tree;
                    byte[] full = queue;
                    queue = batch;
                    batch = full;
                    length = queued;
                    queued = 0;
                }
                if (newTree != null) stream.Write(newTree.Bytes, 0, newTree.Length);
                stream.Write(batch, 0, length);
                if (attachment != null && attachment.MoveNext()) stream.Write(attachment.Current.Bytes, 0, attachment.Current.Length);
                else attachment = null;
            }
        }
    }
}
