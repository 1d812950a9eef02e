// Plays a scene of the vectors through the smoother's component, and prints each frame's pose in Unity's own axes.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Fadescope;
using UnityEngine;
using UnityEngine.Animations;
using UnityEngine.Playables;
using Json = Fadescope.Smoothing.Json;

static class Smoothing
{
    static readonly Dictionary<float, AnimationClip> Clips = new Dictionary<float, AnimationClip>();
    static readonly Dictionary<float, StubNode> Nodes = new Dictionary<float, StubNode>();

    static void Call(FadescopeSmoother smoother, string message) =>
        typeof(FadescopeSmoother).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(smoother, null);

    static Vector3 Vector(Json numbers, int at) => new Vector3(numbers[at].Number, numbers[at + 1].Number, numbers[at + 2].Number);

    static void Set(Transform joint, Json numbers, int at)
    {
        joint.localPosition = Vector(numbers, at);
        joint.localRotation = new Quaternion(numbers[at + 3].Number, numbers[at + 4].Number, numbers[at + 5].Number, numbers[at + 6].Number);
        joint.localScale = Vector(numbers, at + 7);
    }

    static IEnumerable<float> Numbers(Transform joint) => new[]
    {
        joint.localPosition.x, joint.localPosition.y, joint.localPosition.z,
        joint.localRotation.x, joint.localRotation.y, joint.localRotation.z, joint.localRotation.w,
        joint.localScale.x, joint.localScale.y, joint.localScale.z
    };

    static AnimationClip ClipOf(Json play)
    {
        float id = play[0].Number, lap = play[2].Number;
        if (!Clips.ContainsKey(id))
        {
            Clips[id] = new AnimationClip { length = lap > 0 ? lap : 16, isLooping = lap > 0 };
            Nodes[id] = new StubNode { Kind = typeof(AnimationClipPlayable), Clip = Clips[id] };
        }
        Nodes[id].Time = play[1].Number;
        return Clips[id];
    }

    /// <summary>The arguments are a scene, the text of cures.json, and "graph" or "controller".</summary>
    static void Main(string[] arguments)
    {
        Json scene = Json.Parse(File.ReadAllText(arguments[0]));
        Animator animator = new GameObject("Hero").AddComponent<Animator>();
        var joints = new List<Transform>();
        foreach (Json joint in scene["joints"].Items)
        {
            joints.Add(new GameObject(joint["name"].Text).transform);
            joints.Last().SetParent(joint["parent"].IsNull ? animator.transform : joints[(int)joint["parent"].Number], false);
        }
        FadescopeSmoother smoother = animator.gameObject.AddComponent<FadescopeSmoother>();
        smoother.cures = new TextAsset(File.ReadAllText(arguments[1])) { name = "cures" };
        var mixer = new StubNode { Kind = typeof(AnimationMixerPlayable) };
        if (arguments[2] == "graph")
        {
            smoother.Graph = PlayableGraph.Create("Game");
            smoother.Graph.Stub.Outputs.Add(new StubOutput { Target = animator, Source = mixer });
        }
        else animator.runtimeAnimatorController = new RuntimeAnimatorController();
        Call(smoother, "LateUpdate");
        Call(smoother, "LateUpdate");

        Json before = null;
        foreach (Json frame in scene["frames"].Items)
        {
            Time.timeAsDouble += frame["seconds"].Number;
            Call(smoother, "Update");
            // An Animator need not write a joint that has not changed.
            for (int i = 0; i < joints.Count; i++)
                if (before == null || Enumerable.Range(10 * i, 10).Any(at => frame["given"][at].Number != before["given"][at].Number))
                    Set(joints[i], frame["given"], 10 * i);
            before = frame;
            Set(animator.transform, frame["placement"], 0);
            smoother.GroundVelocity = Vector(frame["ground_velocity"], 0);
            smoother.Grounded = frame["is_grounded"].IsNull ? (bool?)null : frame["is_grounded"].Text == "true";

            // A state has one time, so in a controller each clip has a layer of its own.
            mixer.Inputs.Clear();
            mixer.Weights.Clear();
            animator.Layers.ForEach(layer => layer.CurrentClips = new AnimatorClipInfo[0]);
            foreach (Json play in frame["plays"].Items)
            {
                AnimationClip clip = ClipOf(play);
                mixer.With(Nodes[play[0].Number], play[3].Number);
                while (animator.Layers.Count < Clips.Count) animator.Layers.Add(new StubLayer { Weight = 1 });
                StubLayer own = animator.Layers[Clips.Keys.ToList().IndexOf(play[0].Number)];
                own.Current = new AnimatorStateInfo { fullPathHash = 1, normalizedTime = play[1].Number / clip.length };
                own.CurrentClips = new[] { new AnimatorClipInfo { clip = clip, weight = play[3].Number } };
            }
            Call(smoother, "LateUpdate");
            Console.WriteLine("[" + string.Join(",", joints.SelectMany(Numbers).Select(number => number.ToString("R", CultureInfo.InvariantCulture))) + "]");
        }
        Debug.Warnings.ForEach(Console.Error.WriteLine);
    }
}
