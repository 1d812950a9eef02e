// Stand-ins for the parts of Unity's API that the adapter uses. Public members have Unity's signatures.
// Internal ones are for the tests to set, and the adapter is also compiled where it cannot see them.

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.Playables;
using Numerics = System.Numerics;

[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Scenes")]

namespace UnityEngine
{
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 one => new Vector3(1, 1, 1);
        internal Numerics.Vector3 Value => new Numerics.Vector3(x, y, z);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public static implicit operator Vector3(Vector4 v) => new Vector3(v.x, v.y, v.z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }

        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards)
        {
            var axes = Numerics.Matrix4x4.CreateWorld(Numerics.Vector3.Zero, -forward.Value, upwards.Value);
            var q = Numerics.Quaternion.CreateFromRotationMatrix(axes);
            return new Quaternion(q.X, q.Y, q.Z, q.W);
        }
    }

    // System.Numerics multiplies row vectors, so its rows are Unity's columns.
    public struct Matrix4x4
    {
        Numerics.Matrix4x4 m;

        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) => new Matrix4x4
        {
            m = Numerics.Matrix4x4.CreateScale(s.Value)
                * Numerics.Matrix4x4.CreateFromQuaternion(new Numerics.Quaternion(q.x, q.y, q.z, q.w))
                * Numerics.Matrix4x4.CreateTranslation(pos.Value)
        };

        public Matrix4x4 inverse => Numerics.Matrix4x4.Invert(m, out var inverted) ? new Matrix4x4 { m = inverted } : new Matrix4x4();
        public static Matrix4x4 operator *(Matrix4x4 lhs, Matrix4x4 rhs) => new Matrix4x4 { m = rhs.m * lhs.m };

        public Vector4 GetColumn(int index)
        {
            var unit = new Numerics.Vector4(index == 0 ? 1 : 0, index == 1 ? 1 : 0, index == 2 ? 1 : 0, index == 3 ? 1 : 0);
            var column = Numerics.Vector4.Transform(unit, m);
            return new Vector4 { x = column.X, y = column.Y, z = column.Z, w = column.W };
        }
    }

    public static class Time
    {
        public static double timeAsDouble { get; internal set; }
        public static double unscaledTimeAsDouble { get; internal set; }
        public static double fixedTimeAsDouble { get; internal set; }
    }

    public class Application
    {
        public static string unityVersion => "stub";
        public static string persistentDataPath { get; internal set; }
    }

    public class Debug
    {
        internal static readonly List<string> Warnings = new List<string>();
        public static bool isDebugBuild { get; internal set; } = true;
        public static void LogWarning(object message, Object context) => Warnings.Add((string)message);
    }

    public class Object
    {
        internal bool Destroyed { get; set; }
        public string name { get; set; }
        static object Live(Object x) => ReferenceEquals(x, null) || x.Destroyed ? null : x;
        public static bool operator ==(Object x, Object y) => Live(x) == Live(y);
        public static bool operator !=(Object x, Object y) => Live(x) != Live(y);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();
    }

    public class Component : Object
    {
        public Transform transform { get; internal set; }
        public T GetComponentInChildren<T>(bool includeInactive) => GetComponentsInChildren<T>(includeInactive).FirstOrDefault();

        public T[] GetComponentsInChildren<T>(bool includeInactive) => transform.Components.OfType<T>()
            .Concat(transform.Children.SelectMany(child => child.GetComponentsInChildren<T>(includeInactive))).ToArray();
    }

    public class Transform : Component
    {
        internal readonly List<Component> Components = new List<Component>();
        internal readonly List<Transform> Children = new List<Transform>();
        Vector3 place;

        internal Transform(string name, Transform parent)
        {
            this.name = name;
            this.parent = parent;
            parent?.Children.Add(this);
            Attach(this);
        }

        internal T Attach<T>(T component) where T : Component
        {
            component.transform = this;
            component.name = name;
            Components.Add(component);
            return component;
        }

        public Transform parent { get; set; }
        public Vector3 position { get => Destroyed ? throw new InvalidOperationException("destroyed") : place; set => place = value; }
        public Quaternion rotation { get; set; } = new Quaternion(0, 0, 0, 1);
        public Matrix4x4 localToWorldMatrix => Matrix4x4.TRS(position, rotation, Vector3.one);
        public bool IsChildOf(Transform parent) => this == parent || (this.parent != null && this.parent.IsChildOf(parent));
    }

    public class Behaviour : Component { public bool isActiveAndEnabled { get; internal set; } = true; }
    public class MonoBehaviour : Behaviour { }
    public sealed class Mesh : Object { public Matrix4x4[] bindposes { get; set; } }

    public class SkinnedMeshRenderer : Component
    {
        public Transform[] bones { get; set; }
        public Mesh sharedMesh { get; set; }
    }

    public class Motion : Object { public bool isLooping { get; internal set; } }
    public sealed class AnimationClip : Motion { public float length { get; internal set; } }
    public class RuntimeAnimatorController : Object { }

    public class AnimatorOverrideController : RuntimeAnimatorController
    {
        public RuntimeAnimatorController runtimeAnimatorController { get; set; }
    }

    public enum AnimatorUpdateMode { Normal, Fixed, UnscaledTime }
    public enum AnimatorControllerParameterType { Float = 1, Int = 3, Bool = 4, Trigger = 9 }

    public class AnimatorControllerParameter
    {
        public string name { get; set; }
        public int nameHash => name.GetHashCode();
        public AnimatorControllerParameterType type { get; set; }
    }

    public struct AnimatorClipInfo
    {
        public AnimationClip clip { get; internal set; }
        public float weight { get; internal set; }
    }

    public struct AnimatorStateInfo
    {
        public int fullPathHash { get; internal set; }
        public int shortNameHash { get; internal set; }
        public float normalizedTime { get; internal set; }
        public float speed { get; internal set; }
    }

    public struct AnimatorTransitionInfo { public float normalizedTime { get; internal set; } }

    sealed class StubLayer
    {
        public string Name { get; set; }
        public float Weight { get; set; }
        public float Progress { get; set; }
        public AnimatorStateInfo Current { get; set; }
        public AnimatorStateInfo Next { get; set; }
        public AnimatorClipInfo[] CurrentClips { get; set; } = { };
        public AnimatorClipInfo[] NextClips { get; set; } = { };
    }

    public class Animator : Behaviour
    {
        internal readonly List<StubLayer> Layers = new List<StubLayer>();
        internal readonly Dictionary<int, float> Values = new Dictionary<int, float>();

        public bool isInitialized => true;
        public bool hasTransformHierarchy { get; internal set; } = true;
        public AnimatorUpdateMode updateMode { get; set; }
        public RuntimeAnimatorController runtimeAnimatorController { get; set; }
        public PlayableGraph playableGraph { get; internal set; }
        public AnimatorControllerParameter[] parameters { get; internal set; } = { };
        public int layerCount => Layers.Count;
        public string GetLayerName(int layerIndex) => Layers[layerIndex].Name;
        public float GetLayerWeight(int layerIndex) => Layers[layerIndex].Weight;
        public AnimatorStateInfo GetCurrentAnimatorStateInfo(int layerIndex) => Layers[layerIndex].Current;
        public AnimatorStateInfo GetNextAnimatorStateInfo(int layerIndex) => Layers[layerIndex].Next;
        public AnimatorTransitionInfo GetAnimatorTransitionInfo(int layerIndex) => new AnimatorTransitionInfo { normalizedTime = Layers[layerIndex].Progress };
        public void GetCurrentAnimatorClipInfo(int layerIndex, List<AnimatorClipInfo> clips) => Fill(clips, Layers[layerIndex].CurrentClips);
        public void GetNextAnimatorClipInfo(int layerIndex, List<AnimatorClipInfo> clips) => Fill(clips, Layers[layerIndex].NextClips);
        public float GetFloat(int id) => Values[id];
        public int GetInteger(int id) => (int)Values[id];
        public bool GetBool(int id) => Values[id] != 0;

        // AddRange would allocate, and be counted against the adapter.
        static void Fill(List<AnimatorClipInfo> list, AnimatorClipInfo[] clips)
        {
            foreach (AnimatorClipInfo clip in clips) list.Add(clip);
        }
    }
}

namespace UnityEngine.Playables
{
    public enum PlayableTraversalMode { Mix, Passthrough }
    public interface IPlayable { PlayableHandle GetHandle(); }
    public interface IPlayableOutput { PlayableOutputHandle GetHandle(); }

    sealed class StubNode
    {
        public readonly List<StubNode> Inputs = new List<StubNode>();
        public readonly List<float> Weights = new List<float>();
        public Type Kind { get; set; }
        public double Time { get; set; }
        public AnimationClip Clip { get; set; }
        public Animator Controller { get; set; }
        public PlayableTraversalMode Traversal { get; set; }

        public StubNode With(StubNode input, float weight)
        {
            Inputs.Add(input);
            Weights.Add(weight);
            return this;
        }
    }

    public struct PlayableHandle : IEquatable<PlayableHandle>
    {
        internal StubNode Node;
        public bool Equals(PlayableHandle other) => Node == other.Node;
        public override int GetHashCode() => Node.GetHashCode();
    }

    public struct Playable : IPlayable
    {
        internal StubNode Node;
        public PlayableHandle GetHandle() => new PlayableHandle { Node = Node };
        public bool IsPlayableOfType<T>() where T : struct, IPlayable => Node.Kind == typeof(T);
    }

    public struct PlayableOutputHandle { internal PlayableOutput Output; }

    public struct PlayableOutput : IPlayableOutput
    {
        internal StubNode Source { get; set; }
        internal Animator Target { get; set; }
        internal int Port { get; set; }
        public PlayableOutputHandle GetHandle() => new PlayableOutputHandle { Output = this };
        public bool IsPlayableOutputOfType<T>() where T : struct, IPlayableOutput => Target != null;
    }

    public struct PlayableGraph
    {
        internal PlayableOutput[] Outputs { get; set; }
        public bool IsValid() => Outputs != null;
        public int GetOutputCount() => Outputs.Length;
        public PlayableOutput GetOutput(int index) => Outputs[index];
    }

    public static class PlayableExtensions
    {
        public static bool IsValid<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node != null;
        public static double GetTime<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Time;
        public static int GetInputCount<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Inputs.Count;
        public static Playable GetInput<U>(this U playable, int inputPort) where U : struct, IPlayable => new Playable { Node = playable.GetHandle().Node.Inputs[inputPort] };
        public static float GetInputWeight<U>(this U playable, int inputIndex) where U : struct, IPlayable => playable.GetHandle().Node.Weights[inputIndex];
        public static PlayableTraversalMode GetTraversalMode<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Traversal;
    }

    public static class PlayableOutputExtensions
    {
        public static bool IsOutputValid<U>(this U output) where U : struct, IPlayableOutput => true;
        public static Playable GetSourcePlayable<U>(this U output) where U : struct, IPlayableOutput => new Playable { Node = output.GetHandle().Output.Source };
        public static int GetSourceOutputPort<U>(this U output) where U : struct, IPlayableOutput => output.GetHandle().Output.Port;
    }
}

namespace UnityEngine.Animations
{
    public struct AnimationMixerPlayable : IPlayable { public PlayableHandle GetHandle() => new PlayableHandle(); }
    public struct AnimationLayerMixerPlayable : IPlayable { public PlayableHandle GetHandle() => new PlayableHandle(); }

    public struct AnimationPlayableOutput : IPlayableOutput
    {
        Animator target;
        public static explicit operator AnimationPlayableOutput(PlayableOutput output) => new AnimationPlayableOutput { target = output.Target };
        public PlayableOutputHandle GetHandle() => new PlayableOutputHandle();
        public Animator GetTarget() => target;
    }

    public struct AnimationClipPlayable : IPlayable
    {
        StubNode node;
        public static explicit operator AnimationClipPlayable(Playable playable) => new AnimationClipPlayable { node = playable.Node };
        public PlayableHandle GetHandle() => new PlayableHandle { Node = node };
        public AnimationClip GetAnimationClip() => node.Clip;
    }

    public struct AnimatorControllerPlayable : IPlayable
    {
        StubNode node;
        public static explicit operator AnimatorControllerPlayable(Playable playable) => new AnimatorControllerPlayable { node = playable.Node };
        public PlayableHandle GetHandle() => new PlayableHandle { Node = node };
        public int GetLayerCount() => node.Controller.layerCount;
        public string GetLayerName(int layerIndex) => node.Controller.GetLayerName(layerIndex);
        public float GetLayerWeight(int layerIndex) => node.Controller.GetLayerWeight(layerIndex);
        public AnimatorStateInfo GetCurrentAnimatorStateInfo(int layerIndex) => node.Controller.GetCurrentAnimatorStateInfo(layerIndex);
        public AnimatorStateInfo GetNextAnimatorStateInfo(int layerIndex) => node.Controller.GetNextAnimatorStateInfo(layerIndex);
        public AnimatorTransitionInfo GetAnimatorTransitionInfo(int layerIndex) => node.Controller.GetAnimatorTransitionInfo(layerIndex);
        public void GetCurrentAnimatorClipInfo(int layerIndex, List<AnimatorClipInfo> clips) => node.Controller.GetCurrentAnimatorClipInfo(layerIndex, clips);
        public void GetNextAnimatorClipInfo(int layerIndex, List<AnimatorClipInfo> clips) => node.Controller.GetNextAnimatorClipInfo(layerIndex, clips);
        public int GetParameterCount() => node.Controller.parameters.Length;
        public AnimatorControllerParameter GetParameter(int index) => node.Controller.parameters[index];
        public float GetFloat(int id) => node.Controller.GetFloat(id);
        public int GetInteger(int id) => node.Controller.GetInteger(id);
        public bool GetBool(int id) => node.Controller.GetBool(id);
    }
}

namespace UnityEditor.Animations
{
    public sealed class AnimatorState : UnityEngine.Object { public int nameHash => name.GetHashCode(); }
    public struct ChildAnimatorState { public AnimatorState state { get; set; } }
    public struct ChildAnimatorStateMachine { public AnimatorStateMachine stateMachine { get; set; } }
    public sealed class AnimatorControllerLayer { public AnimatorStateMachine stateMachine { get; set; } }
    public sealed class AnimatorController : UnityEngine.RuntimeAnimatorController { public AnimatorControllerLayer[] layers { get; set; } }

    public sealed class AnimatorStateMachine : UnityEngine.Object
    {
        public ChildAnimatorState[] states { get; set; } = { };
        public ChildAnimatorStateMachine[] stateMachines { get; set; } = { };
    }
}
