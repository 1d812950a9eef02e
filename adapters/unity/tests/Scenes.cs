// Plays the component against the stubs, as Unity's loop would: Scenes.exe SCENE PORT_OR_FILE

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using Fadescope;
using UnityEditor.Animations;
using UnityEngine;
using UnityEngine.Animations;
using UnityEngine.Playables;
using UnityEngine.Rendering;
using Debug = UnityEngine.Debug;

static class Scenes
{
    const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    static readonly AnimationClip Idle = new AnimationClip { name = "Idle", length = 2, isLooping = true };
    static readonly AnimationClip Walk = new AnimationClip { name = "Walk", length = 1, isLooping = true };
    static readonly AnimationClip Run = new AnimationClip { name = "Run", length = 0.5f, isLooping = true };
    static readonly AnimationClip Jump = new AnimationClip { name = "Jump", length = 0.8f };

    const string HipsPath = "Armature/Hips", HeadPath = "Armature/Hips/Head";

    // Hero stands at x = 10, turned to face +x.
    static readonly Transform hero = Joint("Hero", null, 0);
    static readonly Transform armature = Joint("Armature", hero, 0);
    static readonly Transform hips = Joint("Hips", armature, 1);
    static readonly Transform head = Joint("Head", hips, 0.6f);
    static readonly SkinnedMeshRenderer skin = Joint("Body", hero, 0).Attach(new SkinnedMeshRenderer());
    static readonly Animator animator = hero.Attach(new Animator { avatar = new Avatar() });
    static readonly FadescopeCapture capture = hero.Attach(new FadescopeCapture());
    static readonly StubLayer layer = new StubLayer { Name = "Base Layer" };
    static readonly AnimatorState move = new AnimatorState { name = "Move" };
    static readonly AnimatorController controller = new AnimatorController();
    static readonly Action lateUpdate = Message("LateUpdate");

    static Link Link => ((Session)typeof(FadescopeCapture).GetField("session", Private).GetValue(capture))?.Link;

    static void Main(string[] args)
    {
        Application.persistentDataPath = Directory.GetCurrentDirectory();
        if (int.TryParse(args[1], out int port)) capture.port = port;
        else capture.file = args[1];
        BuildHero();
        Play(State("Idle", 0), Clips(Idle, 1));
        typeof(Scenes).GetMethod(args[0], BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);
        Quit();
        Debug.Warnings.ForEach(Console.WriteLine);
    }

    static void BuildHero()
    {
        hero.localPosition = new Vector3(10, 0, 0);
        hero.localRotation = new Quaternion(0, (float)Math.Sqrt(0.5), 0, (float)Math.Sqrt(0.5));
        Joint("Socket", head, 0.4f);
        skin.bones = new[] { head, hips, null };
        skin.sharedMesh = new Mesh { bindposes = new[] { Bind(1.7f, 0.2f), Bind(0.9f, 0), Bind(0, 0) } };

        Idle.Rotations[HipsPath] = phase => Pitch(0.05 * Math.Sin(2 * Math.PI * phase));
        Walk.Rotations[HipsPath] = phase => Pitch(0.2 + 0.2 * Math.Sin(2 * Math.PI * phase));
        Run.Rotations[HipsPath] = phase => Pitch(0.5 + 0.1 * Math.Cos(2 * Math.PI * phase));
        Run.Positions[HipsPath] = phase => new Vector3(0, 0.9f, 0);
        Jump.Positions[HeadPath] = phase => new Vector3(0, 0.6f, 0.3f + 0.1f * (float)phase);

        var states = new AnimatorStateMachine { name = "Ground", states = new[] { new ChildAnimatorState { state = move } } };
        var machine = new AnimatorStateMachine { stateMachines = new[] { new ChildAnimatorStateMachine { stateMachine = states } } };
        controller.layers = new[] { new AnimatorControllerLayer { name = layer.Name, stateMachine = machine } };
        animator.runtimeAnimatorController = new AnimatorOverrideController { runtimeAnimatorController = controller };
        animator.Layers.Add(layer);
    }

    /// <summary>Ends Play, and fails if the adapter has left anything behind.</summary>
    static void Quit()
    {
        Link link = Link;
        Message("OnApplicationQuit")();
        Message("OnDisable")();
        Message("OnDestroy")();
        if (link != null && !link.Wait(30000)) throw new TimeoutException("the writer did not end");
        if (Hidden.Any(copy => copy != null && copy.transform.parent == null)) throw new Exception("a hidden object is left");
        if (PlayableGraph.All?.Any(graph => graph.Stub.Mode == DirectorUpdateMode.Manual) == true) throw new Exception("a graph is left");
        if (Mesh.Snapshots != 0) throw new Exception("a mesh's snapshot is left");
    }

    static IEnumerable<GameObject> Hidden => GameObject.All.Where(item => item.hideFlags == HideFlags.HideAndDontSave);

    static Action Message(string name) =>
        (Action)Delegate.CreateDelegate(typeof(Action), capture, typeof(FadescopeCapture).GetMethod(name, Private));

    static Transform Joint(string name, Transform parent, float y)
    {
        Transform joint = new GameObject(name).transform;
        joint.SetParent(parent, false);
        joint.localPosition = new Vector3(0, y, 0);
        return joint;
    }

    static Quaternion Pitch(double radians) => new Quaternion((float)Math.Sin(radians / 2), 0, 0, (float)Math.Cos(radians / 2));
    static Matrix4x4 Bind(float y, float z) => Matrix4x4.TRS(new Vector3(0, y, z), new Quaternion(0.6f, 0, 0, 0.8f), Vector3.one).inverse;

    static AnimatorStateInfo State(string name, float phase, float speed = 1, float multiplier = 1) => new AnimatorStateInfo
    {
        shortNameHash = name.GetHashCode(), fullPathHash = ("Base Layer.Ground." + name).GetHashCode(),
        normalizedTime = phase, length = 2, speed = speed, speedMultiplier = multiplier
    };

    static AnimatorClipInfo[] Clips(AnimationClip clip, float weight) => new[] { new AnimatorClipInfo { clip = clip, weight = weight } };
    static AnimatorClipInfo[] Blend(float walk, float run) => Clips(Walk, walk).Concat(Clips(Run, run)).ToArray();
    static AnimatorClipInfo[] None => new AnimatorClipInfo[0];
    static StubNode Node<T>() => new StubNode { Kind = typeof(T) };
    static StubNode Leaf(AnimationClip clip, double time) => new StubNode { Kind = typeof(AnimationClipPlayable), Clip = clip, Time = time };

    static PlayableGraph GraphOf(StubNode source, int port = 0)
    {
        PlayableGraph graph = PlayableGraph.Create("game");
        graph.Stub.Outputs.Add(new StubOutput());
        graph.Stub.Outputs.Add(new StubOutput { Target = new Animator(), Source = Leaf(Jump, 0) });
        graph.Stub.Outputs.Add(new StubOutput { Target = animator, Source = source, Port = port });
        return graph;
    }

    static StubLayer AddLayer(string name, float weight, AvatarMask mask = null, bool additive = false)
    {
        var mode = additive ? AnimatorLayerBlendingMode.Additive : AnimatorLayerBlendingMode.Override;
        controller.layers = controller.layers.Append(new AnimatorControllerLayer { name = name, avatarMask = mask, blendingMode = mode }).ToArray();
        animator.Layers.Add(new StubLayer { Name = name, Weight = weight, Current = State("Wave", 3), CurrentClips = Clips(Jump, 1) });
        return animator.Layers.Last();
    }

    static AvatarMask HeadOnly => new AvatarMask { Paths = { [HipsPath] = false, [HeadPath] = true } };
    static ChildMotion Child(Motion motion, float threshold, float speed = 1) => new ChildMotion { motion = motion, threshold = threshold, timeScale = speed };

    static void BlendBy(string parameter, params ChildMotion[] children)
    {
        Param(parameter, AnimatorControllerParameterType.Float, 0);
        move.motion = new BlendTree { blendParameter = parameter, children = children };
    }

    static Mesh Triangle() => new Mesh
    {
        Positions = new[] { new Vector3(0, 0, 0), new Vector3(1, 0, 0), new Vector3(0, 1, 0) }, Triangles = new[] { new[] { 0, 1, 2 } }
    };

    static MeshRenderer Prop(string name, Transform parent)
    {
        Transform joint = Joint(name, parent, 0.25f);
        joint.Attach(new MeshFilter { sharedMesh = Triangle() });
        return joint.Attach(new MeshRenderer { sharedMaterials = new[] { new Material { name = name } } });
    }

    // A strip of quads. Its first triangle has one material, and the others another.
    static void Clothe(int vertices)
    {
        Mesh mesh = skin.sharedMesh;
        var all = Enumerable.Range(0, vertices);
        mesh.Positions = all.Select(i => new Vector3(i % 2, i / 2, 0)).ToArray();
        mesh.Normals = all.Select(i => new Vector3(0, 0, 1)).ToArray();
        mesh.UVs = all.Select(i => new Vector2(i % 2, 0.25f)).ToArray();
        mesh.boneWeights = all.Select(i => new BoneWeight { weight0 = 0.75f, boneIndex1 = 1, weight1 = 0.25f }).ToArray();
        mesh.Triangles = new[] { new[] { 0, 1, 2 }, Enumerable.Range(1, vertices - 3).SelectMany(i => new[] { i, i + 1, i + 2 }).ToArray() };
        var cloth = new Material { name = "Cloth (Instance)", Colors = { ["_BaseColor"] = new Color { r = 1, g = 0.5f } } };
        skin.sharedMaterials = new[] { cloth, null };
    }

    static void Play(AnimatorStateInfo state, AnimatorClipInfo[] clips) => Fade(state, clips, 0, new AnimatorStateInfo(), None);

    static void Fade(AnimatorStateInfo from, AnimatorClipInfo[] fromClips, float progress, AnimatorStateInfo to, AnimatorClipInfo[] toClips)
    {
        layer.Current = from;
        layer.CurrentClips = fromClips;
        layer.Transition.normalizedTime = progress;
        layer.Next = to;
        layer.NextClips = toClips;
    }

    static void Param(string name, AnimatorControllerParameterType type, float value)
    {
        animator.parameters = animator.parameters.Concat(new[] { new AnimatorControllerParameter { name = name, type = type } }).ToArray();
        animator.Values[name.GetHashCode()] = value;
    }

    static void Tick()
    {
        Time.timeAsDouble += 1 / 64.0;
        lateUpdate();
    }

    static void RootMotion()
    {
        animator.applyRootMotion = true;
        Message("Start")();
        Tick();
    }

    static void Transition()
    {
        AddLayer("Arms", 0.5f, HeadOnly);
        AddLayer("Breath", 1, additive: true);
        BlendBy("speed", Child(Walk, 1), Child(Run, 2));
        animator.Values["speed".GetHashCode()] = 1.5f;
        layer.Transition = new AnimatorTransitionInfo { fullPathHash = 1, duration = 0.25f };
        Param("combo", AnimatorControllerParameterType.Int, 2);
        Param("grounded", AnimatorControllerParameterType.Bool, 1);
        capture.SetParam("slope", 0.25f);
        Message("Start")();
        Play(State("Idle", 2.25f), Clips(Idle, 1));
        Tick();
        Fade(State("Idle", 2.5f), Clips(Idle, 0.75f), 0.25f, State("Move", 0.5f), Blend(0.125f, 0.125f));
        Tick();
        Play(State("Move", 0.25f, speed: -1), Blend(1, 0));
        Tick();
    }

    static void Switches()
    {
        move.transitions = new[] { new AnimatorStateTransition { name = "Take off" } };
        Play(State("Move", 0.5f), Clips(Walk, 1));
        Tick();
        var transitions = new[]
        {
            new AnimatorTransitionInfo { fullPathHash = 1, userNameHash = "Take off".GetHashCode(), duration = 0.1f, durationUnit = DurationUnit.Normalized },
            new AnimatorTransitionInfo { fullPathHash = 2, anyState = true, duration = 0.3f },
            new AnimatorTransitionInfo { anyState = true, duration = 0.4f }
        };
        foreach (AnimatorTransitionInfo transition in transitions)
        {
            layer.Transition = transition;
            Fade(State("Move", 0.5f), Clips(Walk, 0.5f), 0.5f, State("Jump", 0), Clips(Jump, 0.5f));
            Tick();
            Play(State("Jump", 0.25f), Clips(Jump, 1));
            Tick();
            Play(State("Move", 0.5f), Clips(Walk, 1));
            Tick();
        }
        Play(State("Move", 0), Clips(Walk, 1));
        Tick();
    }

    static void MotionTime()
    {
        Param("aim", AnimatorControllerParameterType.Float, 0);
        move.timeParameter = "aim";
        move.timeParameterActive = true;
        foreach (float aim in new[] { 0.5f, 0.25f, 2 })
        {
            animator.Values["aim".GetHashCode()] = aim;
            Play(State("Move", (float)Time.timeAsDouble), Clips(Jump, 1));
            Tick();
        }
    }

    static void Backwards()
    {
        // The tree has Idle, in whose place the override controller plays Walk.
        ((AnimatorOverrideController)animator.runtimeAnimatorController).Overrides[Idle] = Walk;
        BlendBy("speed", Child(Idle, -1, speed: -1), Child(Run, 0), Child(Idle, 1));
        move.cycleOffset = 0.125f;
        foreach (float speed in new[] { 0.9f, -0.9f })
        {
            animator.Values["speed".GetHashCode()] = speed;
            Play(State("Move", 0.125f), Clips(Walk, 1));
            Tick();
        }
        Play(State("Move", 0.125f, speed: -1), Clips(Walk, 1));
        Tick();
        animator.Values["speed".GetHashCode()] = 1;
        Play(State("Move", -1.5f, multiplier: -1), Clips(Walk, 1));
        Tick();
        capture.Graph = GraphOf(Node<AnimationMixerPlayable>().With(Leaf(Walk, -1.25), 0.5f).With(Leaf(Jump, -1), 0.5f));
        Tick();
    }

    static void Humanoid()
    {
        foreach (HumanBodyBones bone in Enum.GetValues(typeof(HumanBodyBones)))
            if (bone > HumanBodyBones.Hips && bone < HumanBodyBones.LastBone) animator.Bones[bone] = bone == HumanBodyBones.Head ? head : Joint(bone.ToString(), hips, 0.1f);
        animator.Bones[HumanBodyBones.Hips] = hips;
        foreach (AvatarMaskBodyPart part in Enum.GetValues(typeof(AvatarMaskBodyPart)))
            AddLayer(part.ToString(), 1, new AvatarMask { Parts = new[] { part }, Paths = { ["Armature"] = false } });
        Tick();
    }

    static void Sampling()
    {
        var twin = new AnimationClip { name = "Walk", length = 600 };
        foreach (Transform joint in new[] { armature, hips, head })
            twin.Rotations[joint == head ? HeadPath : joint == hips ? HipsPath : "Armature"] = phase => Pitch(phase);
        twin.Positions[HeadPath] = phase => new Vector3(0, 0.6f, 0);
        AddLayer("Breath", 1, additive: true);
        Play(State("Move", 0), Clips(Walk, 0.5f).Concat(Clips(twin, 0.5f)).ToArray());
        while (!Hidden.Any(copy => copy.GetComponent<Animator>() != null)) Tick();
        Animator player = Hidden.Select(copy => copy.GetComponent<Animator>()).Single(found => found != null);
        if (player.fireEvents || player.avatar != animator.avatar) throw new Exception("the copy's Animator is set up wrongly");
        if (Hidden.SelectMany(copy => copy.Components).Any(part => !(part is Transform) && part != player)) throw new Exception("the copy is not bare");
        for (int i = 0; i < 8000; i++) Tick();
    }

    static void Dressed()
    {
        Clothe(10000);
        Prop("Hat", head);
        Prop("Unequipped", head).gameObject.activeSelf = false;
        Prop("Off", head).enabled = false;
        Prop("Shadow", head).shadowCastingMode = ShadowCastingMode.ShadowsOnly;
        hero.Attach(new LODGroup { Levels = new[] { new LOD { renderers = new[] { skin } }, new LOD { renderers = new Renderer[] { skin, Prop("Coarse", hero) } } } });
        Tick();
    }

    static void Undressed()
    {
        capture.sendMesh = false;
        Dressed();
    }

    static void Unreadable()
    {
        skin.sharedMesh.isReadable = false;
        Dressed();
    }

    static void Described()
    {
        AddLayer("Arms", 1);
        capture.DescribeLayer(1, HeadOnly, additive: true);
        Play(State("Move", 0), Blend(0.25f, 0.75f));
        Tick();
    }

    static void Standing()
    {
        var body = hero.Attach(new CharacterController { isGrounded = true, bounds = new Bounds { center = new Vector3(10, 1, 0), extents = new Vector3(0.5f, 1, 0.5f) } });
        Collider lift = Joint("Lift", null, -0.25f).Attach(new Collider());
        Collider ghost = Joint("Ghost", null, 0.5f).Attach(new Collider());
        ghost.gameObject.layer = Physics.GhostLayer;
        Physics.Planes.AddRange(new[] { Joint("Cellar", null, -5).Attach(new Collider()), ghost, Joint("Hitbox", hero, 0.75f).Attach(new Collider()), lift });
        Tick();
        lift.transform.localPosition += new Vector3(2, 1, 0) / 64;
        Tick();
        Physics.Planes.Remove(lift);
        Tick();
        body.isGrounded = false;
        Tick();
        capture.Ground = new Ground { Grounded = true, Height = 3 };
        Tick();
    }

    static void Found()
    {
        animator.playableGraph = GraphOf(Leaf(Jump, 0));
        animator.playableGraph.Stub.Playing = true;
        Tick();
        PlayableGraph graph = GraphOf(Leaf(Run, 0));
        Tick();
        graph.Stub.Playing = true;
        Tick();
        graph.Destroy();
        Tick();
    }

    static void NothingPlays()
    {
        animator.runtimeAnimatorController = null;
        for (int i = 0; i < 300; i++) Tick();
    }

    static void SecondPlay()
    {
        for (int play = 0; play < 3; play++)
        {
            if (play > 0) Quit();
            Time.timeAsDouble = play;
            Message("OnEnable")();
            Tick();
        }
    }

    // Unity stops moving the joints from frame 32 to frame 63. Nothing is rendered before the first frame.
    static void Culled()
    {
        animator.cullingMode = AnimatorCullingMode.CullUpdateTransforms;
        Message("Start")();
        for (int i = 0; i < 128; i++)
        {
            skin.isVisible = i > 0 && (i < 32 || i >= 64);
            Play(State("Move", i / 64f), Clips(Walk, 1));
            if (skin.isVisible) Walk.Apply(hero, i / 64.0, false);
            Tick();
        }
    }

    static void BrokenExtras()
    {
        hero.Attach(new CharacterController());
        Physics.Planes = null;
        PlayableGraph.All = null;
        AddLayer("Arms", 1, new AvatarMask { Paths = null });
        Clothe(4);
        skin.sharedMesh.boneWeights = new BoneWeight[0];
        Idle.Positions[HipsPath] = phase => new Vector3(float.NaN, 0, 0);
        Tick();
        Tick();
    }

    static void BrokenAsset()
    {
        move.transitions = null;
        hero.Attach(new LODGroup());
        Tick();
        Tick();
    }

    // The scene mixes as Unity's manual describes: a fade into a blend tree, a masked layer and an additive
    // one, on a character of twice the size that walks on.
    static void Layered()
    {
        hero.localScale = new Vector3(2, 2, 2);
        Clothe(4);
        BlendBy("speed", Child(Walk, 0), Child(Run, 1));
        Jump.Positions[HipsPath] = phase => new Vector3(0, 5, 0);
        var sway = new AnimationClip { name = "Sway", length = 1, isLooping = true };
        sway.Rotations[HipsPath] = phase => new Quaternion(0, 0.6f, 0, 0.8f) * Pitch(0.3 * Math.Sin(2 * Math.PI * phase));
        StubLayer masked = AddLayer("Head", 0.5f, HeadOnly), added = AddLayer("Sway", 1, additive: true);
        added.CurrentClips = Clips(sway, 1);
        layer.Transition = new AnimatorTransitionInfo { fullPathHash = 1, duration = 0.5f };
        Message("Start")();
        for (int i = 0; i < 192; i++)
        {
            float t = i / 64f, fade = Math.Max(0, Math.Min(1, 2 * (t - 0.5f))), run = Math.Min(1, t / 2);
            animator.Values["speed".GetHashCode()] = run;
            if (fade == 0) Play(State("Idle", t / 2), Clips(Idle, 1));
            else if (fade == 1) Play(State("Move", t), Blend(1 - run, run));
            else Fade(State("Idle", t / 2), Clips(Idle, 1 - fade), fade, State("Move", t), Blend(fade * (1 - run), fade * run));
            masked.Current = State("Wave", t / 3);
            added.Current = State("Sway", t);

            Quaternion moving = Quaternion.Slerp(Walk.Rotations[HipsPath](t), Run.Rotations[HipsPath](t), run);
            hips.localRotation = Quaternion.Slerp(Idle.Rotations[HipsPath](t / 2), moving, fade);
            hips.localPosition = new Vector3(0, 1 - 0.1f * fade * run, 0);
            head.localPosition = (new Vector3(0, 0.6f, 0) + Jump.Positions[HeadPath](t / 3)) / 2;
            sway.Apply(hero, t, true);
            hero.localPosition = new Vector3(10 + t, 0, 0);
            Tick();
        }
    }

    // The fade from Idle to Walk is interrupted halfway, and Walk fades in again from a still of the frame before.
    static void Held()
    {
        Clothe(4);
        Message("Start")();
        Quaternion still = Quaternion.identity;
        for (int i = 0; i < 44; i++)
        {
            float t = i / 64f, fade = i < 16 ? i / 32f : (i - 15) / 32f;
            if (i < 16) Fade(State("Idle", t / 2), Clips(Idle, 1 - fade), fade, State("Move", t), Clips(Walk, fade));
            else Fade(State("Idle", t / 2), None, fade, State("Stroll", t), Clips(Walk, fade));
            hips.localRotation = Quaternion.Slerp(i < 16 ? Idle.Rotations[HipsPath](t / 2) : still, Walk.Rotations[HipsPath](t), fade);
            if (i < 16) still = hips.localRotation;
            Tick();
        }
    }

    static void SelfTransition()
    {
        Play(State("Jump", 0.5f), Clips(Jump, 1));
        Tick();
        Fade(State("Jump", 0.75f), Clips(Jump, 0.75f), 0.25f, State("Jump", 0), Clips(Jump, 0.25f));
        Tick();
        Play(State("Jump", 0.25f), Clips(Jump, 1));
        Tick();
        Fade(State("Jump", 0.5f), Clips(Jump, 0.5f), 0.5f, State("Jump", 0), Clips(Jump, 0.5f));
        Tick();
    }

    static void Interruption()
    {
        Fade(State("Idle", 0.5f), Clips(Idle, 0.5f), 0.5f, State("Move", 0.25f), Blend(0.5f, 0));
        Tick();
        Fade(State("Idle", 0.6f), None, 0.25f, State("Jump", 0), Clips(Jump, 0.25f));
        Tick();
        Fade(State("Idle", 0.7f), None, 0.75f, State("Jump", 0.25f), Clips(Jump, 0.75f));
        Tick();
        Play(State("Jump", 0.5f), None);
        Tick();
        Play(State("Jump", 0.75f), Clips(Jump, 1));
        Tick();
    }

    static void Mixers()
    {
        StubNode blend = Node<AnimationMixerPlayable>().With(Leaf(Walk, 3.5), 0.5f).With(Leaf(Run, 0.25), 0.5f).With(null, 0);
        StubNode ports = Node<AnimationMixerPlayable>().With(blend, 0.5f).With(Leaf(Walk, 0), 0.25f).With(Leaf(Idle, 0), 0);
        StubNode layers = Node<AnimationLayerMixerPlayable>().With(ports, 1).With(Leaf(Jump, 5), 0.5f);
        layers.AdditiveInput = 1;
        capture.NameNode(new Playable { Node = blend }, "Gait");
        capture.Graph = GraphOf(Node<Playable>().With(layers, 0));
        capture.State = "Move";
        Tick();

        StubNode controller = Node<AnimatorControllerPlayable>();
        controller.Controller = animator;
        StubNode timeline = new StubNode { Traversal = PlayableTraversalMode.Passthrough }.With(Leaf(Run, 0), 1);
        capture.Graph = GraphOf(timeline.With(Node<AnimationMixerPlayable>().With(controller, 0.75f).With(Leaf(Jump, 0), 0.25f), 1), port: 1);
        capture.State = null;
        Tick();

        capture.Graph = new PlayableGraph();
        animator.runtimeAnimatorController = null;
        animator.playableGraph = GraphOf(Leaf(Run, 0));
        Tick();
    }

    static void Lifetime()
    {
        Message("Start")();
        capture.MarkEvent("step");
        capture.MarkTeleport();
        Tick();
        head.Destroyed = true;
        animator.isActiveAndEnabled = false;
        hero.localPosition = new Vector3(11, 0, 0);
        Tick();
        Message("OnDisable")();
        Tick();
    }

    static void FixedSteps()
    {
        animator.updateMode = AnimatorUpdateMode.Fixed;
        for (int i = 0; i < 9; i++)
        {
            Time.fixedTimeAsDouble = i / 3 * 0.02;
            Tick();
        }
    }

    static void Optimized()
    {
        animator.hasTransformHierarchy = false;
        Tick();
    }

    static void Release()
    {
        Debug.isDebugBuild = false;
        Message("Start")();
        Tick();
        Console.WriteLine(Link == null ? "idle" : "running");
        capture.runInRelease = true;
        Tick();
    }

    static void NoAnimator()
    {
        hero.gameObject.Components.Remove(animator);
        Tick();
        Tick();
    }

    static void Throwing()
    {
        Param("lost", AnimatorControllerParameterType.Float, 0);
        animator.Values.Clear();
        Tick();
        Tick();
    }

    static void BadFile()
    {
        Message("Start")();
        Link?.Wait(30000);
        Tick();
        Tick();
    }

    // Idle is cut to Jump on frame 64, which moves the head by 30 cm. The teleport on frame 96 is no fault.
    static void Cut()
    {
        Message("Start")();
        for (int i = 0; i < 128; i++)
        {
            bool jumping = i >= 64;
            if (jumping) Play(State("Jump", (i - 64) / 64f / Jump.length), Clips(Jump, 1));
            else Play(State("Idle", i / 64f / Idle.length), Clips(Idle, 1));
            if (i == 96) capture.MarkTeleport();
            hero.localPosition = new Vector3(i >= 96 ? 20 : 10, 0, 0);
            hips.localRotation = Quaternion.identity;
            (jumping ? Jump : Idle).Apply(hero, i % 64 / 64.0, false);
            Tick();
        }
    }

    // Prints bytes allocated and microseconds, each for one frame of 60 joints: first a controller, then a graph.
    static void Cost()
    {
        const int frames = 2000;
        skin.bones = Enumerable.Range(0, 57).Select(i => Joint("Bone" + i, hips, i * 0.0123457f)).ToArray();
        skin.sharedMesh.bindposes = skin.bones.Select(_ => Bind(1, 0)).ToArray();
        BlendBy("speed", Child(Walk, 1), Child(Run, 2));
        Fade(State("Idle", 0.5f), Clips(Idle, 0.5f), 0.5f, State("Move", 0.25f), Blend(0.25f, 0.25f));
        foreach (var graph in new[] { new PlayableGraph(), GraphOf(Node<AnimationMixerPlayable>().With(Leaf(Walk, 1), 0.5f).With(Leaf(Run, 1), 0.5f)) })
        {
            capture.Graph = graph;
            var times = new long[frames];
            // Until the clips have been sampled.
            for (int i = 0; i < 500; i++) Tick();
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < frames; i++)
            {
                long start = Stopwatch.GetTimestamp();
                Tick();
                times[i] = Stopwatch.GetTimestamp() - start;
                if (i % 50 == 0) Thread.Sleep(1);
            }
            long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            Array.Sort(times);
            Console.WriteLine(bytes / frames + " " + times[frames / 2] * 1000000 / Stopwatch.Frequency);
        }
    }
}
