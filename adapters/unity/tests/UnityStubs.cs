// Stand-ins for the parts of Unity's API that the adapter uses. Public members have Unity's signatures.
// Internal ones are for the tests to set, and the adapter is also compiled where it cannot see them.

using System;
using System.Collections.Generic;
using System.Linq;
using Unity.Collections;
using UnityEngine.Animations;
using UnityEngine.Playables;
using UnityEngine.Rendering;
using Numerics = System.Numerics;

[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Scenes")]
[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Smoothing")]

namespace UnityEngine
{
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) { this.x = x; this.y = y; }
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 down => new Vector3(0, -1, 0);
        public float this[int index] => index == 0 ? x : index == 1 ? y : z;
        public static Vector3 operator +(Vector3 a, Vector3 b) => Of(a.Value + b.Value);
        public static Vector3 operator -(Vector3 a, Vector3 b) => Of(a.Value - b.Value);
        public static Vector3 operator *(Vector3 a, float d) => Of(a.Value * d);
        public static Vector3 operator /(Vector3 a, float d) => Of(a.Value / d);
        public static bool operator ==(Vector3 lhs, Vector3 rhs) => (lhs.Value - rhs.Value).Length() < 1e-5;
        public static bool operator !=(Vector3 lhs, Vector3 rhs) => !(lhs == rhs);
        public static Vector3 Scale(Vector3 a, Vector3 b) => Of(a.Value * b.Value);
        public override bool Equals(object other) => other is Vector3 v && v.Value == Value;
        public override int GetHashCode() => Value.GetHashCode();
        internal Numerics.Vector3 Value => new Numerics.Vector3(x, y, z);
        internal static Vector3 Of(Numerics.Vector3 v) => new Vector3(v.X, v.Y, v.Z);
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
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public float this[int index] => index == 0 ? x : index == 1 ? y : index == 2 ? z : w;
        public static Quaternion Inverse(Quaternion rotation) => Of(Numerics.Quaternion.Inverse(rotation.Value));
        public static Quaternion Slerp(Quaternion a, Quaternion b, float t) => Of(Numerics.Quaternion.Slerp(a.Value, b.Value, t));
        public static Quaternion operator *(Quaternion lhs, Quaternion rhs) => Of(lhs.Value * rhs.Value);
        public static Vector3 operator *(Quaternion rotation, Vector3 point) => Vector3.Of(Numerics.Vector3.Transform(point.Value, rotation.Value));
        public static bool operator ==(Quaternion lhs, Quaternion rhs) => Numerics.Quaternion.Dot(lhs.Value, rhs.Value) > 0.999999f;
        public static bool operator !=(Quaternion lhs, Quaternion rhs) => !(lhs == rhs);
        public override bool Equals(object other) => other is Quaternion q && q.Value == Value;
        public override int GetHashCode() => Value.GetHashCode();
        Numerics.Quaternion Value => new Numerics.Quaternion(x, y, z, w);
        static Quaternion Of(Numerics.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);

        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards)
        {
            var axes = Numerics.Matrix4x4.CreateWorld(Numerics.Vector3.Zero, -forward.Value, upwards.Value);
            return Of(Numerics.Quaternion.CreateFromRotationMatrix(axes));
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

        public static Matrix4x4 identity => new Matrix4x4 { m = Numerics.Matrix4x4.Identity };
        public float this[int index] => index % 4 == 3 ? GetColumn(index / 4).w : ((Vector3)GetColumn(index / 4))[index % 4];
        public Vector3 MultiplyPoint(Vector3 point) => Vector3.Of(Numerics.Vector3.Transform(point.Value, m));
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

    public enum HideFlags { None = 0, HideAndDontSave = 61 }

    public class Object
    {
        internal bool Destroyed { get; set; }
        public HideFlags hideFlags { get; set; }
        public static void Destroy(Object obj) => obj.Destroyed = true;
        public static void DestroyImmediate(Object obj) => obj.Destroyed = true;
        public string name { get; set; }
        static object Live(Object x) => ReferenceEquals(x, null) || x.Destroyed ? null : x;
        public static bool operator ==(Object x, Object y) => Live(x) == Live(y);
        public static bool operator !=(Object x, Object y) => Live(x) != Live(y);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();
    }

    public sealed class GameObject : Object
    {
        internal static readonly List<GameObject> All = new List<GameObject>();
        internal readonly List<Component> Components = new List<Component>();

        public GameObject(string name)
        {
            this.name = name;
            All.Add(this);
            transform = Attach(new Transform());
        }

        public Transform transform { get; }
        public int layer { get; set; }
        public bool activeSelf { get; internal set; } = true;
        public T AddComponent<T>() where T : Component => Attach(Activator.CreateInstance<T>());
        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();

        internal T Attach<T>(T component) where T : Component
        {
            component.gameObject = this;
            component.name = name;
            Components.Add(component);
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public bool TryGetComponent<T>(out T component) => (component = gameObject.GetComponent<T>()) != null;
        public T GetComponentInChildren<T>(bool includeInactive) => GetComponentsInChildren<T>(includeInactive).FirstOrDefault();
        public T GetComponentInParent<T>() => GetComponentsInParent<T>(false).FirstOrDefault();

        public T[] GetComponentsInChildren<T>(bool includeInactive) => !includeInactive && !gameObject.activeSelf ? new T[0]
            : gameObject.Components.OfType<T>().Concat(transform.Children.SelectMany(child => child.GetComponentsInChildren<T>(includeInactive))).ToArray();

        public void GetComponentsInChildren<T>(bool includeInactive, List<T> result)
        {
            result.Clear();
            result.AddRange(GetComponentsInChildren<T>(includeInactive));
        }

        public T[] GetComponentsInParent<T>(bool includeInactive) =>
            gameObject.Components.OfType<T>().Concat(transform.parent?.GetComponentsInParent<T>(includeInactive) ?? new T[0]).ToArray();
    }

    public class Transform : Component
    {
        internal readonly List<Transform> Children = new List<Transform>();

        internal Transform() { }
        public Transform parent { get; private set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = Vector3.one;
        public Vector3 lossyScale => parent == null ? localScale : Vector3.Scale(parent.lossyScale, localScale);
        public Quaternion rotation => parent == null ? localRotation : parent.rotation * localRotation;
        public Matrix4x4 localToWorldMatrix => Matrix4x4.TRS(position, rotation, lossyScale);
        public Matrix4x4 worldToLocalMatrix => localToWorldMatrix.inverse;
        public Vector3 InverseTransformPoint(Vector3 position) => worldToLocalMatrix.MultiplyPoint(position);
        public bool IsChildOf(Transform parent) => this == parent || (this.parent != null && this.parent.IsChildOf(parent));

        public Vector3 position => Destroyed ? throw new InvalidOperationException("destroyed")
            : parent == null ? localPosition : parent.TransformPoint(localPosition);

        public Vector3 TransformPoint(Vector3 position)
        {
            Vector3 inParent = localPosition + localRotation * Vector3.Scale(localScale, position);
            return parent == null ? inParent : parent.TransformPoint(inParent);
        }

        public void SetParent(Transform parent, bool worldPositionStays)
        {
            if (worldPositionStays) throw new NotSupportedException();
            this.parent = parent;
            parent?.Children.Add(this);
        }

        internal T Attach<T>(T component) where T : Component => gameObject.Attach(component);
        internal Transform Child(string path) => path.Split('/').Aggregate(this, (at, step) => at?.Children.Find(child => child.name == step));
    }

    public class Behaviour : Component
    {
        public bool enabled { get; set; } = true;
        public bool isActiveAndEnabled { get; internal set; } = true;
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) => this.text = text;
        public string text { get; }
    }

    public class MonoBehaviour : Behaviour { }

    public struct Bounds
    {
        public Vector3 center { get; set; }
        public Vector3 extents { get; set; }
    }

    public class Collider : Component
    {
        public bool enabled { get; set; } = true;
        public Bounds bounds { get; internal set; }
    }

    public class CharacterController : Collider
    {
        public bool isGrounded { get; internal set; }
        public float skinWidth { get; set; }
    }

    public enum QueryTriggerInteraction { UseGlobal, Ignore, Collide }

    public struct RaycastHit
    {
        public Collider collider { get; internal set; }
        public Vector3 point { get; set; }
        public Vector3 normal { get; set; }
        public float distance { get; set; }
    }

    /// <summary>Each collider is a level plane through its transform.</summary>
    public class Physics
    {
        public const int AllLayers = -1;
        internal const int GhostLayer = 9;
        internal static List<Collider> Planes { get; set; } = new List<Collider>();

        public static bool GetIgnoreLayerCollision(int layer1, int layer2) => layer1 == GhostLayer || layer2 == GhostLayer;

        public static int RaycastNonAlloc(Vector3 origin, Vector3 direction, RaycastHit[] results, float maxDistance, int layerMask, QueryTriggerInteraction queryTriggerInteraction)
        {
            int count = 0;
            foreach (Collider plane in Planes)
            {
                float distance = (plane.transform.position.y - origin.y) / direction.y;
                if (distance < 0 || distance > maxDistance) continue;
                results[count++] = new RaycastHit { collider = plane, distance = distance, point = origin + direction * distance, normal = new Vector3(0, 1, 0) };
            }
            return count;
        }
    }

    public struct Color
    {
        public float r, g, b;
        public Color linear => new Color { r = Linear(r), g = Linear(g), b = Linear(b) };
        static float Linear(float c) => c <= 0.04045f ? c / 12.92f : (float)Math.Pow((c + 0.055) / 1.055, 2.4);
    }

    public class Material : Object
    {
        internal readonly Dictionary<string, Color> Colors = new Dictionary<string, Color>();
        public bool HasProperty(string name) => Colors.ContainsKey(name);
        public Color GetColor(string name) => Colors[name];
    }

    public enum MeshTopology { Triangles = 0, Lines = 3 }

    public struct BoneWeight
    {
        public float weight0 { get; set; }
        public float weight1 { get; set; }
        public float weight2 { get; set; }
        public float weight3 { get; set; }
        public int boneIndex0 { get; set; }
        public int boneIndex1 { get; set; }
        public int boneIndex2 { get; set; }
        public int boneIndex3 { get; set; }
    }

    public sealed class Mesh : Object
    {
        internal static int Snapshots { get; set; }
        internal Vector3[] Positions { get; set; } = { };
        internal Vector3[] Normals { get; set; }
        internal Vector2[] UVs { get; set; }
        internal int[][] Triangles { get; set; } = { };

        public bool isReadable { get; internal set; } = true;
        public int vertexCount => Positions.Length;
        public Matrix4x4[] bindposes { get; set; }
        public BoneWeight[] boneWeights { get; set; } = { };

        public static MeshDataArray AcquireReadOnlyMeshData(Mesh mesh) =>
            mesh.isReadable ? new MeshDataArray(mesh) : throw new InvalidOperationException("isReadable is false");

        public struct MeshDataArray : IDisposable
        {
            readonly Mesh mesh;
            internal MeshDataArray(Mesh mesh) { this.mesh = mesh; Snapshots++; }
            public MeshData this[int index] => new MeshData { Mesh = mesh };
            public void Dispose() => Snapshots--;
        }

        public struct MeshData
        {
            internal Mesh Mesh;
            public int subMeshCount => Mesh.Triangles.Length;
            public bool HasVertexAttribute(VertexAttribute attr) => attr == VertexAttribute.Normal ? Mesh.Normals != null : Mesh.UVs != null;
            public SubMeshDescriptor GetSubMesh(int index) => new SubMeshDescriptor { indexCount = Mesh.Triangles[index].Length };
            public void GetVertices(NativeArray<Vector3> outVertices) => outVertices.CopyFrom(Mesh.Positions);
            public void GetNormals(NativeArray<Vector3> outNormals) => outNormals.CopyFrom(Mesh.Normals);
            public void GetUVs(int channel, NativeArray<Vector2> outUVs) => outUVs.CopyFrom(Mesh.UVs);
            public void GetIndices(NativeArray<int> outIndices, int submesh, bool applyBaseVertex = true) => outIndices.CopyFrom(Mesh.Triangles[submesh]);
        }
    }

    public class Renderer : Component
    {
        public bool enabled { get; set; } = true;
        public bool isVisible { get; internal set; } = true;
        public bool forceRenderingOff { get; set; }
        public ShadowCastingMode shadowCastingMode { get; set; }
        public Material[] sharedMaterials { get; set; } = { null };
    }

    public class MeshRenderer : Renderer { }
    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; set; } }

    public class SkinnedMeshRenderer : Renderer
    {
        public Transform[] bones { get; set; }
        public Mesh sharedMesh { get; set; }
    }

    public struct LOD { public Renderer[] renderers; }

    public class LODGroup : Component
    {
        internal LOD[] Levels { get; set; }
        public LOD[] GetLODs() => Levels;
    }

    public class Motion : Object { public bool isLooping { get; internal set; } }

    public sealed class AnimationClip : Motion
    {
        // Curves by the joint's path, over the clip's phase from 0 to 1.
        internal readonly Dictionary<string, Func<double, Vector3>> Positions = new Dictionary<string, Func<double, Vector3>>();
        internal readonly Dictionary<string, Func<double, Quaternion>> Rotations = new Dictionary<string, Func<double, Quaternion>>();
        public float length { get; internal set; }
        public float frameRate { get; set; } = 30;

        internal void Apply(Transform top, double time, bool additive)
        {
            double phase = isLooping ? time / length % 1 : Math.Min(1, time / length);
            foreach (var curve in Positions)
                if (top.Child(curve.Key) is Transform joint)
                    joint.localPosition = additive ? joint.localPosition + curve.Value(phase) - curve.Value(0) : curve.Value(phase);
            foreach (var curve in Rotations)
                if (top.Child(curve.Key) is Transform joint)
                    joint.localRotation = additive ? joint.localRotation * Quaternion.Inverse(curve.Value(0)) * curve.Value(phase) : curve.Value(phase);
        }
    }

    public class Avatar : Object { }

    public enum HumanBodyBones
    {
        Hips = 0, LeftUpperLeg = 1, RightUpperLeg = 2, Spine = 7, Chest = 8, Neck = 9, Head = 10, LeftShoulder = 11, LeftHand = 17, RightHand = 18,
        LeftToes = 19, LeftEye = 21, Jaw = 23, LeftThumbProximal = 24, RightThumbProximal = 39, UpperChest = 54, LastBone = 55
    }

    public enum AvatarMaskBodyPart { Root, Body, Head, LeftLeg, RightLeg, LeftArm, RightArm, LeftFingers, RightFingers }

    public sealed class AvatarMask : Object
    {
        internal AvatarMaskBodyPart[] Parts { get; set; } = { };
        internal Dictionary<string, bool> Paths { get; set; } = new Dictionary<string, bool>();
        public int transformCount => Paths.Count;
        public bool GetHumanoidBodyPartActive(AvatarMaskBodyPart index) => Parts.Contains(index);
        public string GetTransformPath(int index) => Paths.ElementAt(index).Key;
        public bool GetTransformActive(int index) => Paths.ElementAt(index).Value;
    }

    public class RuntimeAnimatorController : Object { }

    public class AnimatorOverrideController : RuntimeAnimatorController
    {
        internal readonly Dictionary<AnimationClip, AnimationClip> Overrides = new Dictionary<AnimationClip, AnimationClip>();
        public RuntimeAnimatorController runtimeAnimatorController { get; set; }
        public AnimationClip this[AnimationClip clip] => Overrides.TryGetValue(clip, out AnimationClip other) ? other : clip;
    }

    public enum AnimatorCullingMode { AlwaysAnimate, CullUpdateTransforms, CullCompletely }
    public enum DurationUnit { Fixed, Normalized }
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
        public float length { get; internal set; }
        public float speed { get; internal set; }
        public float speedMultiplier { get; internal set; }
    }

    public struct AnimatorTransitionInfo
    {
        public int fullPathHash { get; internal set; }
        public int userNameHash { get; internal set; }
        public bool anyState { get; internal set; }
        public float normalizedTime { get; internal set; }
        public float duration { get; internal set; }
        public DurationUnit durationUnit { get; internal set; }
    }

    sealed class StubLayer
    {
        public string Name { get; set; }
        public float Weight { get; set; }
        public AnimatorTransitionInfo Transition = new AnimatorTransitionInfo();
        public AnimatorStateInfo Current { get; set; }
        public AnimatorStateInfo Next { get; set; }
        public AnimatorClipInfo[] CurrentClips { get; set; } = { };
        public AnimatorClipInfo[] NextClips { get; set; } = { };
    }

    public class Animator : Behaviour
    {
        internal readonly List<StubLayer> Layers = new List<StubLayer>();
        internal readonly Dictionary<int, float> Values = new Dictionary<int, float>();
        internal readonly Dictionary<HumanBodyBones, Transform> Bones = new Dictionary<HumanBodyBones, Transform>();

        public static int StringToHash(string name) => name.GetHashCode();
        public bool isInitialized => true;
        public bool isHuman => Bones.Count > 0;
        public Avatar avatar { get; set; }
        public bool applyRootMotion { get; set; }
        public bool fireEvents { get; set; } = true;
        public bool logWarnings { get; set; } = true;
        public AnimatorCullingMode cullingMode { get; set; }
        public Transform GetBoneTransform(HumanBodyBones humanBoneId) => Bones.TryGetValue(humanBoneId, out Transform bone) ? bone : null;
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
        public AnimatorTransitionInfo GetAnimatorTransitionInfo(int layerIndex) => Layers[layerIndex].Transition;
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

namespace Unity.Collections
{
    public enum Allocator { TempJob = 3 }
    public enum NativeArrayOptions { UninitializedMemory, ClearMemory }

    public struct NativeArray<T> : IDisposable where T : struct
    {
        readonly T[] items;
        public NativeArray(int length, Allocator allocator, NativeArrayOptions options = NativeArrayOptions.ClearMemory) => items = new T[length];
        public void CopyFrom(T[] array) => array.CopyTo(items, 0);
        public T[] ToArray() => (T[])items.Clone();
        public void Dispose() { }
    }
}

namespace UnityEngine.Rendering
{
    public enum ShadowCastingMode { Off, On, TwoSided, ShadowsOnly }
    public enum VertexAttribute { Normal = 1, TexCoord0 = 4 }

    public struct SubMeshDescriptor
    {
        public MeshTopology topology { get; set; }
        public int indexCount { get; set; }
    }
}

namespace UnityEngine.Playables
{
    public enum DirectorUpdateMode { DSPClock, GameTime, UnscaledGameTime, Manual }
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
        public int AdditiveInput { get; set; } = -1;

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

    sealed class StubOutput
    {
        public StubNode Source { get; set; }
        public Animator Target { get; set; }
        public int Port { get; set; }
        public float Weight { get; set; } = 1;
    }

    public struct PlayableOutputHandle { internal StubOutput Output; }

    public struct PlayableOutput : IPlayableOutput
    {
        internal StubOutput Output;
        public PlayableOutputHandle GetHandle() => new PlayableOutputHandle { Output = Output };
        public bool IsPlayableOutputOfType<T>() where T : struct, IPlayableOutput => Output.Target != null;
    }

    sealed class StubGraph
    {
        public readonly List<StubOutput> Outputs = new List<StubOutput>();
        public bool Playing { get; set; }
        public bool Destroyed { get; set; }
        public DirectorUpdateMode Mode { get; set; } = DirectorUpdateMode.GameTime;
    }

    public struct PlayableGraph
    {
        internal static List<PlayableGraph> All { get; set; } = new List<PlayableGraph>();
        internal static event Action<PlayableGraph> Created;
        internal StubGraph Stub;

        public static PlayableGraph Create(string name)
        {
            var graph = new PlayableGraph { Stub = new StubGraph() };
            All?.Add(graph);
            Created?.Invoke(graph);
            return graph;
        }

        public void Destroy()
        {
            Stub.Destroyed = true;
            All?.Remove(this);
        }

        public bool IsValid() => Stub != null && !Stub.Destroyed;
        public bool IsPlaying() => Stub.Playing;
        public DirectorUpdateMode GetTimeUpdateMode() => Stub.Mode;
        public void SetTimeUpdateMode(DirectorUpdateMode value) => Stub.Mode = value;
        public int GetOutputCount() => Stub.Outputs.Count;
        public PlayableOutput GetOutput(int index) => new PlayableOutput { Output = Stub.Outputs[index] };

        /// <summary>Plays only a layer mixer over clips, each with a weight of 0 or 1.</summary>
        public void Evaluate(float deltaTime)
        {
            foreach (StubOutput output in Stub.Outputs)
            {
                StubNode layers = output.Source;
                for (int i = 0; i < layers.Inputs.Count; i++)
                    if (layers.Weights[i] > 0) layers.Inputs[i].Clip.Apply(output.Target.transform, layers.Inputs[i].Time, i == layers.AdditiveInput);
            }
        }
    }

    public static class PlayableExtensions
    {
        public static bool IsValid<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node != null;
        public static double GetTime<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Time;
        public static void SetTime<U>(this U playable, double value) where U : struct, IPlayable => playable.GetHandle().Node.Time = value;
        public static void SetInputWeight<U>(this U playable, int inputIndex, float weight) where U : struct, IPlayable => playable.GetHandle().Node.Weights[inputIndex] = weight;
        public static void ConnectInput<U, V>(this U playable, int inputIndex, V sourcePlayable, int sourceOutputIndex, float weight)
            where U : struct, IPlayable where V : struct, IPlayable => playable.GetHandle().Node.With(sourcePlayable.GetHandle().Node, weight);
        public static int GetInputCount<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Inputs.Count;
        public static Playable GetInput<U>(this U playable, int inputPort) where U : struct, IPlayable => new Playable { Node = playable.GetHandle().Node.Inputs[inputPort] };
        public static float GetInputWeight<U>(this U playable, int inputIndex) where U : struct, IPlayable => playable.GetHandle().Node.Weights[inputIndex];
        public static PlayableTraversalMode GetTraversalMode<U>(this U playable) where U : struct, IPlayable => playable.GetHandle().Node.Traversal;
    }

    public static class PlayableOutputExtensions
    {
        public static bool IsOutputValid<U>(this U output) where U : struct, IPlayableOutput => true;
        public static Playable GetSourcePlayable<U>(this U output) where U : struct, IPlayableOutput => new Playable { Node = output.GetHandle().Output.Source };
        public static void SetSourcePlayable<U, V>(this U output, V value) where U : struct, IPlayableOutput where V : struct, IPlayable => output.GetHandle().Output.Source = value.GetHandle().Node;
        public static float GetWeight<U>(this U output) where U : struct, IPlayableOutput => output.GetHandle().Output.Weight;
        public static int GetSourceOutputPort<U>(this U output) where U : struct, IPlayableOutput => output.GetHandle().Output.Port;
    }
}

namespace UnityEngine.Animations
{
    public struct AnimationMixerPlayable : IPlayable { public PlayableHandle GetHandle() => new PlayableHandle(); }

    public struct AnimationLayerMixerPlayable : IPlayable
    {
        StubNode node;
        public static AnimationLayerMixerPlayable Create(PlayableGraph graph, int inputCount = 0) => new AnimationLayerMixerPlayable { node = new StubNode() };
        public static explicit operator AnimationLayerMixerPlayable(Playable playable) => new AnimationLayerMixerPlayable { node = playable.Node };
        public PlayableHandle GetHandle() => new PlayableHandle { Node = node };
        public bool IsLayerAdditive(uint layerIndex) => node.AdditiveInput == layerIndex;
        public void SetLayerAdditive(uint layerIndex, bool value) => node.AdditiveInput = value ? (int)layerIndex : -1;
    }

    public struct AnimationPlayableOutput : IPlayableOutput
    {
        StubOutput stub;
        public static explicit operator AnimationPlayableOutput(PlayableOutput output) => new AnimationPlayableOutput { stub = output.Output };
        public PlayableOutputHandle GetHandle() => new PlayableOutputHandle { Output = stub };
        public Animator GetTarget() => stub.Target;

        public static AnimationPlayableOutput Create(PlayableGraph graph, string name, Animator target)
        {
            graph.Stub.Outputs.Add(new StubOutput { Target = target });
            return new AnimationPlayableOutput { stub = graph.Stub.Outputs.Last() };
        }
    }

    public struct AnimationClipPlayable : IPlayable
    {
        StubNode node;
        public static explicit operator AnimationClipPlayable(Playable playable) => new AnimationClipPlayable { node = playable.Node };
        public PlayableHandle GetHandle() => new PlayableHandle { Node = node };
        public static AnimationClipPlayable Create(PlayableGraph graph, AnimationClip clip) => new AnimationClipPlayable { node = new StubNode { Clip = clip } };
        public AnimationClip GetAnimationClip() => node.Clip;
        public bool GetApplyFootIK() => true;
        public void SetApplyFootIK(bool value) { }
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

#if EDITOR_TYPES
namespace UnityEditor
{
    public sealed class MeshUtility
    {
        public static UnityEngine.Mesh.MeshDataArray AcquireReadOnlyMeshData(UnityEngine.Mesh mesh) => new UnityEngine.Mesh.MeshDataArray(mesh);
    }
}

namespace UnityEditor.Playables
{
    public static class Utility
    {
        public static event Action<PlayableGraph> graphCreated { add => PlayableGraph.Created += value; remove => PlayableGraph.Created -= value; }
        public static PlayableGraph[] GetAllGraphs() => PlayableGraph.All.Count == 0 ? Array.Empty<PlayableGraph>() : PlayableGraph.All.ToArray();
    }
}

namespace UnityEditor.Animations
{
    using UnityEngine;

    public enum AnimatorLayerBlendingMode { Override, Additive }
    public enum BlendTreeType { Simple1D, SimpleDirectional2D, FreeformDirectional2D, FreeformCartesian2D, Direct }
    public class AnimatorStateTransition : Object { }
    public struct ChildAnimatorState { public AnimatorState state { get; set; } }
    public struct ChildAnimatorStateMachine { public AnimatorStateMachine stateMachine { get; set; } }
    public sealed class AnimatorController : RuntimeAnimatorController { public AnimatorControllerLayer[] layers { get; set; } }

    public sealed class AnimatorControllerLayer
    {
        public string name { get; set; }
        public AnimatorStateMachine stateMachine { get; set; }
        public AvatarMask avatarMask { get; set; }
        public AnimatorLayerBlendingMode blendingMode { get; set; }
        public int syncedLayerIndex { get; set; } = -1;
        public Motion GetOverrideMotion(AnimatorState state) => null;
    }

    public sealed class AnimatorStateMachine : Object
    {
        public ChildAnimatorState[] states { get; set; } = { };
        public ChildAnimatorStateMachine[] stateMachines { get; set; } = { };
        public AnimatorStateTransition[] anyStateTransitions { get; set; } = { };
    }

    public sealed class AnimatorState : Object
    {
        public int nameHash => name.GetHashCode();
        public Motion motion { get; set; }
        public float cycleOffset { get; set; }
        public bool iKOnFeet { get; set; }
        public string timeParameter { get; set; }
        public bool timeParameterActive { get; set; }
        public string cycleOffsetParameter { get; set; }
        public bool cycleOffsetParameterActive { get; set; }
        public AnimatorStateTransition[] transitions { get; set; } = { };
    }

    public class BlendTree : Motion
    {
        public BlendTreeType blendType { get; set; }
        public string blendParameter { get; set; }
        public string blendParameterY { get; set; }
        public ChildMotion[] children { get; set; }
    }

    public struct ChildMotion
    {
        public Motion motion { get; set; }
        public float threshold { get; set; }
        public Vector2 position { get; set; }
        public float timeScale { get; set; }
        public float cycleOffset { get; set; }
        public string directBlendParameter { get; set; }
    }
}
#endif
