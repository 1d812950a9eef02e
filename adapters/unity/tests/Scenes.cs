// Plays the component against the stubs, as Unity's loop would: Scenes.exe SCENE PORT_OR_FILE

using System;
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
using Debug = UnityEngine.Debug;

static class Scenes
{
    const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    static readonly AnimationClip Idle = new AnimationClip { name = "Idle", length = 2, isLooping = true };
    static readonly AnimationClip Walk = new AnimationClip { name = "Walk", length = 1, isLooping = true };
    static readonly AnimationClip Run = new AnimationClip { name = "Run", length = 0.5f, isLooping = true };
    static readonly AnimationClip Jump = new AnimationClip { name = "Jump", length = 0.8f };

    // Hero stands at x = 10, turned to face +x.
    static readonly Transform hero = new Transform("Hero", null) { position = new Vector3(10, 0, 0), rotation = Turned };
    static readonly Transform armature = Joint("Armature", hero, 0);
    static readonly Transform hips = Joint("Hips", armature, 1);
    static readonly Transform head = Joint("Head", hips, 1.6f);
    static readonly SkinnedMeshRenderer skin = Joint("Body", hero, 0).Attach(new SkinnedMeshRenderer());
    static readonly Animator animator = hero.Attach(new Animator());
    static readonly FadescopeCapture capture = hero.Attach(new FadescopeCapture());
    static readonly StubLayer layer = new StubLayer { Name = "Base Layer" };
    static readonly Action lateUpdate = Message("LateUpdate");

    static Quaternion Turned => new Quaternion(0, (float)Math.Sqrt(0.5), 0, (float)Math.Sqrt(0.5));
    static Link Link => (Link)typeof(FadescopeCapture).GetField("link", Private).GetValue(capture);

    static void Main(string[] args)
    {
        Application.persistentDataPath = Directory.GetCurrentDirectory();
        if (int.TryParse(args[1], out int port)) capture.port = port;
        else capture.file = args[1];

        Joint("Sword", head, 2);
        skin.bones = new[] { head, hips, null };
        skin.sharedMesh = new Mesh { bindposes = new[] { Bind(1.7f, 0.2f), Bind(0.9f, 0), Bind(0, 0) } };
        var states = new AnimatorStateMachine { states = new[] { new ChildAnimatorState { state = new AnimatorState { name = "Move" } } } };
        var machine = new AnimatorStateMachine { stateMachines = new[] { new ChildAnimatorStateMachine { stateMachine = states } } };
        var controller = new AnimatorController { layers = new[] { new AnimatorControllerLayer { stateMachine = machine } } };
        animator.runtimeAnimatorController = new AnimatorOverrideController { runtimeAnimatorController = controller };
        animator.Layers.Add(layer);
        Play(State("Idle", 0), Clips(Idle, 1));

        typeof(Scenes).GetMethod(args[0], BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);

        Link link = Link;
        Message("OnApplicationQuit")();
        Message("OnDisable")();
        Message("OnDestroy")();
        if (link != null && !link.Wait(30000)) throw new TimeoutException("the writer did not end");
        Debug.Warnings.ForEach(Console.WriteLine);
    }

    static Action Message(string name) =>
        (Action)Delegate.CreateDelegate(typeof(Action), capture, typeof(FadescopeCapture).GetMethod(name, Private));

    static Transform Joint(string name, Transform parent, float y) =>
        new Transform(name, parent) { position = new Vector3(10, y, 0), rotation = Turned };

    static Matrix4x4 Bind(float y, float z) => Matrix4x4.TRS(new Vector3(0, y, z), new Quaternion(0.6f, 0, 0, 0.8f), Vector3.one).inverse;

    static AnimatorStateInfo State(string name, float phase, float speed = 1) => new AnimatorStateInfo
    {
        shortNameHash = name.GetHashCode(), fullPathHash = ("Base Layer." + name).GetHashCode(), normalizedTime = phase, speed = speed
    };

    static AnimatorClipInfo[] Clips(AnimationClip clip, float weight) => new[] { new AnimatorClipInfo { clip = clip, weight = weight } };
    static AnimatorClipInfo[] Blend(float walk, float run) => Clips(Walk, walk).Concat(Clips(Run, run)).ToArray();
    static AnimatorClipInfo[] None => new AnimatorClipInfo[0];
    static StubNode Node<T>() => new StubNode { Kind = typeof(T) };
    static StubNode Leaf(AnimationClip clip, double time) => new StubNode { Kind = typeof(AnimationClipPlayable), Clip = clip, Time = time };

    static PlayableGraph GraphOf(StubNode source, int port = 0) => new PlayableGraph
    {
        Outputs = new[]
        {
            new PlayableOutput(),
            new PlayableOutput { Target = new Animator(), Source = Leaf(Jump, 0) },
            new PlayableOutput { Target = animator, Source = source, Port = port }
        }
    };

    static void Play(AnimatorStateInfo state, AnimatorClipInfo[] clips) => Fade(state, clips, 0, new AnimatorStateInfo(), None);

    static void Fade(AnimatorStateInfo from, AnimatorClipInfo[] fromClips, float progress, AnimatorStateInfo to, AnimatorClipInfo[] toClips)
    {
        layer.Current = from;
        layer.CurrentClips = fromClips;
        layer.Progress = progress;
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

    static void Transition()
    {
        animator.Layers.Add(new StubLayer { Name = "Arms", Weight = 0.5f, Current = State("Wave", 3), CurrentClips = Clips(Jump, 1) });
        Param("speed", AnimatorControllerParameterType.Float, 1.5f);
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
        Tick();
        Message("OnDisable")();
        Tick();
    }

    static void Physics()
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
        hero.Components.Remove(animator);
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
        for (int i = 0; i < 128; i++)
        {
            bool jumping = i >= 64;
            if (jumping) Play(State("Jump", (i - 64) / 64f / Jump.length), Clips(Jump, 1));
            else Play(State("Idle", i / 64f / Idle.length), Clips(Idle, 1));
            float x = i >= 96 ? 20 : 10;
            if (i == 96) capture.MarkTeleport();
            foreach (Transform joint in new[] { hero, armature, hips }) joint.position = new Vector3(x, joint.position.y, 0);
            head.position = new Vector3(x, 1.6f, 0.02f * (float)Math.Sin(i / 20.0) + (jumping ? 0.3f : 0));
            Tick();
        }
    }

    // Prints bytes allocated and microseconds, each for one frame of 60 joints: first a controller, then a graph.
    static void Cost()
    {
        const int frames = 2000;
        skin.bones = Enumerable.Range(0, 58).Select(i => Joint("Bone" + i, hips, i * 0.0123457f)).ToArray();
        skin.sharedMesh.bindposes = skin.bones.Select(_ => Bind(1, 0)).ToArray();
        Param("speed", AnimatorControllerParameterType.Float, 1.5f);
        Fade(State("Idle", 0.5f), Clips(Idle, 0.5f), 0.5f, State("Move", 0.25f), Blend(0.25f, 0.25f));
        foreach (var graph in new[] { new PlayableGraph(), GraphOf(Node<AnimationMixerPlayable>().With(Leaf(Walk, 1), 0.5f).With(Leaf(Run, 1), 0.5f)) })
        {
            capture.Graph = graph;
            var times = new long[frames];
            for (int i = 0; i < 10; i++) Tick();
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
