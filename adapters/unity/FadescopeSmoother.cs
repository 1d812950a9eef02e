// Hides a character's pops and keeps its planted feet still. Add the component beside the Animator.
// It is a port of fadescope's src/runtime, whose comments explain the rules and the numbers. MIT or Apache-2.0.

#if UNITY_2021_2_OR_NEWER
namespace Fadescope
{
    // Inside the namespace, these win over a game's own global types.
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using UnityEngine;
    using UnityEngine.Animations;
    using UnityEngine.Playables;
    using Numerics = System.Numerics;

    /// <summary>Smooths what an Animator's controller, or a PlayableGraph, has posed.</summary>
    [DefaultExecutionOrder(-100)] // Before the game's own LateUpdate, where IK and look-at scripts run.
    [DisallowMultipleComponent]
    public sealed class FadescopeSmoother : MonoBehaviour
    {
        // An Animator may leave the bind pose for so many frames, and gliding out of that would show it longer.
        const int FirstFrames = 2;

        [Tooltip("The file that `fadescope cure --runtime cures.json` writes. Empty: pops alone are hidden.")]
        public TextAsset cures;
        [Tooltip("Empty: the first Animator on this object or under it.")]
        public Animator animator;

        /// <summary>The graph that drives the Animator, if its controller does not.</summary>
        public PlayableGraph Graph { get; set; }

        /// <summary>While it is null, a CharacterController is asked, or else the character's climb decides.</summary>
        public bool? Grounded { get; set; }

        /// <summary>The velocity of a platform under the character. It is worked out where it is not given.</summary>
        public Vector3 GroundVelocity { get; set; }

        readonly Smoothing.Frame frame = new Smoothing.Frame();
        readonly List<AnimatorClipInfo> clips = new List<AnimatorClipInfo>();
        Smoothing.Smoother smoother;
        CharacterController body;
        Transform[] joints;
        Smoothing.Joint[] given, drawn;
        double time;
        int framesToWait = FirstFrames;
        bool isWritten;

        // An Animator leaves alone the joints that no clip moves, so the last frame's changes are taken back first.
        void FixedUpdate() => Restore();

        void Update() => Restore();

        void OnDisable()
        {
            Restore();
            smoother = null;
            framesToWait = FirstFrames;
        }

        void LateUpdate()
        {
            if (framesToWait > 0) framesToWait--;
            else if (smoother != null || Begin()) Smooth();
        }

        bool Begin()
        {
            if (animator == null) animator = GetComponentInChildren<Animator>(true);
            if (animator == null || !animator.hasTransformHierarchy)
            {
                Warn("it needs an Animator, with Optimize Game Objects off");
                enabled = false;
                return false;
            }
            // A skinned character's other transforms, such as a camera's mount, are the game's own.
            Transform top = animator.transform;
            var bones = top.GetComponentsInChildren<SkinnedMeshRenderer>(true).SelectMany(skin => skin.bones).Where(bone => bone != null).ToArray();
            joints = top.GetComponentsInChildren<Transform>(true)
                .Where(joint => joint != top && (bones.Length == 0 || bones.Any(bone => bone.IsChildOf(joint)))).ToArray();
            given = new Smoothing.Joint[joints.Length];
            drawn = new Smoothing.Joint[joints.Length];
            body = animator.GetComponentInParent<CharacterController>();
            string[] names = joints.Select(joint => joint.name).ToArray();
            try
            {
                smoother = new Smoothing.Smoother(cures == null ? null : Smoothing.Json.Parse(cures.text), names);
            }
            catch (FormatException error)
            {
                Warn(cures.name + ": " + error.Message + ", so pops alone are hidden");
                smoother = new Smoothing.Smoother(null, names);
            }
            time = Clock();
            return true;
        }

        void Warn(string problem) => Debug.LogWarning("fadescope smoother: " + problem, this);

        double Clock()
        {
            if (Graph.IsValid() && Graph.GetTimeUpdateMode() == DirectorUpdateMode.UnscaledGameTime) return Time.unscaledTimeAsDouble;
            if (animator.updateMode == AnimatorUpdateMode.UnscaledTime) return Time.unscaledTimeAsDouble;
            // The third mode, for physics, is named differently from version to version.
            return animator.updateMode == AnimatorUpdateMode.Normal ? Time.timeAsDouble : Time.fixedTimeAsDouble;
        }

        void Smooth()
        {
            Restore();
            for (int i = 0; i < joints.Length; i++)
            {
                if (animator == null || joints[i] == null)
                {
                    OnDisable();
                    return;
                }
                given[i] = drawn[i] = Read(joints[i]);
            }
            double before = time;
            time = Clock();
            frame.Seconds = (float)(time - before);
            ListPlays();
            if (smoother.TopJoint >= 0)
            {
                Matrix4x4 world = joints[smoother.TopJoint].parent.localToWorldMatrix;
                frame.Base = Smoothing.Maths.Matrix(-Mirrored(world.GetColumn(0)), Mirrored(world.GetColumn(1)), Mirrored(world.GetColumn(2)), Mirrored(world.GetColumn(3)));
                frame.GroundVelocity = Mirrored(GroundVelocity);
                frame.IsGrounded = Grounded ?? (body != null && body.enabled ? body.isGrounded : (bool?)null);
            }
            smoother.Update(frame, drawn);
            for (int i = 0; i < joints.Length; i++)
            {
                if (drawn[i].Is(given[i])) continue;
                Write(joints[i], drawn[i]);
                // Unity normalizes a rotation, so what it kept is read back.
                drawn[i] = Read(joints[i]);
                isWritten = true;
            }
        }

        void Restore()
        {
            for (int i = 0; isWritten && i < joints.Length; i++)
            {
                if (joints[i] == null || drawn[i].Is(given[i])) continue;
                Smoothing.Joint now = Read(joints[i]);
                if (now.Rotation == drawn[i].Rotation) now.Rotation = given[i].Rotation;
                if (now.Position == drawn[i].Position) now.Position = given[i].Position;
                if (now.Scale == drawn[i].Scale) now.Scale = given[i].Scale;
                Write(joints[i], now);
            }
            isWritten = false;
        }

        // cures.json is right-handed: its x is Unity's -x.
        static Numerics.Vector3 Mirrored(Vector3 vector) => new Numerics.Vector3(-vector.x, vector.y, vector.z);

        static Smoothing.Joint Read(Transform joint)
        {
            Quaternion turn = joint.localRotation;
            Vector3 size = joint.localScale;
            return new Smoothing.Joint
            {
                Position = Mirrored(joint.localPosition),
                Rotation = new Numerics.Quaternion(turn.x, -turn.y, -turn.z, turn.w),
                Scale = new Numerics.Vector3(size.x, size.y, size.z)
            };
        }

        static void Write(Transform joint, Smoothing.Joint value)
        {
            joint.localPosition = new Vector3(-value.Position.X, value.Position.Y, value.Position.Z);
            joint.localRotation = new Quaternion(value.Rotation.X, -value.Rotation.Y, -value.Rotation.Z, value.Rotation.W);
            joint.localScale = new Vector3(value.Scale.X, value.Scale.Y, value.Scale.Z);
        }

        void ListPlays()
        {
            frame.Plays.Clear();
            for (int i = 0; Graph.IsValid() && i < Graph.GetOutputCount(); i++)
            {
                PlayableOutput output = Graph.GetOutput(i);
                if (output.IsOutputValid() && output.IsPlayableOutputOfType<AnimationPlayableOutput>() && ((AnimationPlayableOutput)output).GetTarget() == animator)
                    ListPlayable(output.GetSourcePlayable(), output.GetSourceOutputPort(), output.GetWeight());
            }
            for (int layer = 0; animator.runtimeAnimatorController != null && layer < animator.layerCount; layer++)
            {
                float weight = layer == 0 ? 1 : animator.GetLayerWeight(layer);
                AnimatorStateInfo current = animator.GetCurrentAnimatorStateInfo(layer), next = animator.GetNextAnimatorStateInfo(layer);
                animator.GetCurrentAnimatorClipInfo(layer, clips);
                ListState(layer, current, weight);
                animator.GetNextAnimatorClipInfo(layer, clips);
                ListState(next.fullPathHash == current.fullPathHash ? ~layer : layer, next, weight);
            }
        }

        void ListPlayable(Playable playable, int port, float weight)
        {
            if (weight == 0 || !playable.IsValid()) return;
            long id = playable.GetHandle().GetHashCode();
            if (playable.IsPlayableOfType<AnimationClipPlayable>())
            {
                AnimationClip clip = ((AnimationClipPlayable)playable).GetAnimationClip();
                if (clip != null) ListClip(id, clip, playable.GetTime() / Math.Max(clip.length, 1e-6), weight);
            }
            else if (playable.IsPlayableOfType<AnimatorControllerPlayable>())
            {
                var controller = (AnimatorControllerPlayable)playable;
                for (int layer = 0; layer < controller.GetLayerCount(); layer++)
                {
                    float share = weight * (layer == 0 ? 1 : controller.GetLayerWeight(layer));
                    AnimatorStateInfo current = controller.GetCurrentAnimatorStateInfo(layer), next = controller.GetNextAnimatorStateInfo(layer);
                    controller.GetCurrentAnimatorClipInfo(layer, clips);
                    ListState(id * 64 + layer, current, share);
                    controller.GetNextAnimatorClipInfo(layer, clips);
                    ListState(next.fullPathHash == current.fullPathHash ? ~(id * 64 + layer) : id * 64 + layer, next, share);
                }
            }
            else if (playable.GetTraversalMode() == PlayableTraversalMode.Passthrough)
            {
                if (port < playable.GetInputCount()) ListPlayable(playable.GetInput(port), 0, weight * playable.GetInputWeight(port));
            }
            else
            {
                for (int i = 0; i < playable.GetInputCount(); i++) ListPlayable(playable.GetInput(i), 0, weight * playable.GetInputWeight(i));
            }
        }

        void ListState(long layer, AnimatorStateInfo state, float weight)
        {
            foreach (AnimatorClipInfo leaf in clips)
                if (leaf.clip != null) ListClip(unchecked(layer * 1000003 + state.fullPathHash), leaf.clip, state.normalizedTime, weight * leaf.weight);
            clips.Clear();
        }

        // A build cannot read a clip's curves, so every loop is taken to have no seam.
        void ListClip(long owner, AnimationClip clip, double laps, float weight)
        {
            long id = unchecked(owner * 1000003 + clip.GetHashCode());
            double phase = clip.isLooping ? laps - Math.Floor(laps) : Math.Max(0, Math.Min(1, laps));
            var play = new Smoothing.Play { Id = id, Time = (float)phase * clip.length, Lap = clip.isLooping ? clip.length : 0, Weight = weight };
            // A blend tree may have one clip twice.
            int twin = Smoothing.Play.Find(frame.Plays, id);
            if (twin < 0) frame.Plays.Add(play);
            else
            {
                play.Weight += frame.Plays[twin].Weight;
                frame.Plays[twin] = play;
            }
        }
    }
}
#endif

// The maths, which is right-handed and has no Unity type. A matrix multiplies row vectors.
namespace Fadescope.Smoothing
{
    using System;
    using System.Collections.Generic;
    using System.Globalization;
    using System.Linq;
    using System.Numerics;
    using System.Text.RegularExpressions;
    using static Maths;

    struct Joint
    {
        public Vector3 Position, Scale;
        public Quaternion Rotation;

        public bool Is(Joint other) => Rotation == other.Rotation && Position == other.Position && Scale == other.Scale;

        public Matrix4x4 ToMatrix()
        {
            Matrix4x4 turn = Matrix4x4.CreateFromQuaternion(Rotation);
            return Matrix(Axis(turn, 0) * Scale.X, Axis(turn, 1) * Scale.Y, Axis(turn, 2) * Scale.Z, Position);
        }
    }

    /// <summary>A clip that plays. Lap is its length if it loops with no seam, and otherwise 0.</summary>
    struct Play
    {
        public long Id;
        public float Time, Lap, Weight;

        public static int Find(List<Play> plays, long id)
        {
            for (int i = 0; i < plays.Count; i++)
                if (plays[i].Id == id) return i;
            return -1;
        }
    }

    /// <summary>What the game did in one frame, apart from the pose.</summary>
    sealed class Frame
    {
        public readonly List<Play> Plays = new List<Play>();
        public float Seconds { get; set; }
        /// <summary>The parent of the legs' topmost joint, in the world.</summary>
        public Matrix4x4 Base { get; set; }
        public Vector3 GroundVelocity { get; set; }
        public bool? IsGrounded { get; set; }
    }

    static class Maths
    {
        public static float Sqrt(float x) => (float)Math.Sqrt(x);
        public static float Clamp(float x, float least, float most) => Math.Max(least, Math.Min(most, x));
        public static float Decay(float spans) => 1 / (1 + spans + 0.5f * spans * spans);
        public static bool IsFinite(float x) => Math.Abs(x) <= float.MaxValue;
        public static Vector2 Flat(Vector3 at) => new Vector2(at.X, at.Z);
        public static Vector2 Turned(Vector2 at, float yaw) => yaw == 0 ? at : at * (float)Math.Cos(yaw) + new Vector2(at.Y, -at.X) * (float)Math.Sin(yaw);
        public static Vector2 Limited(Vector2 way, float most) => way.Length() > most ? way * (most / way.Length()) : way;
        public static Vector3 Unit(Vector3 way) => way == Vector3.Zero ? way : Vector3.Normalize(way);
        public static Quaternion About(Vector3 axis, float angle) => Quaternion.CreateFromAxisAngle(axis, angle);
        public static Matrix4x4 Inverse(Matrix4x4 m) => Matrix4x4.Invert(m, out Matrix4x4 inverse) ? inverse : new Matrix4x4();

        public static float Ease(float from, float to, float spans)
        {
            float left = (from - to) * Decay(spans);
            return Math.Abs(left) < 1e-6f ? to : to + left;
        }

        public static float Ramp(float value, float from, float to)
        {
            float share = Clamp((value - from) / (to - from), 0, 1);
            return share * share * (3 - 2 * share);
        }

        public static Vector3 Axis(Matrix4x4 m, int axis) =>
            axis == 0 ? new Vector3(m.M11, m.M12, m.M13) : axis == 1 ? new Vector3(m.M21, m.M22, m.M23) : new Vector3(m.M31, m.M32, m.M33);

        public static Matrix4x4 Matrix(Vector3 x, Vector3 y, Vector3 z, Vector3 at) =>
            new Matrix4x4(x.X, x.Y, x.Z, 0, y.X, y.Y, y.Z, 0, z.X, z.Y, z.Z, 0, at.X, at.Y, at.Z, 1);
    }

    /// <summary>JsonUtility has no null for a number, so the file is read here. Each mistake is a FormatException.</summary>
    sealed class Json
    {
        static readonly Regex Token = new Regex(@"""(\\.|[^""\\])*""|[^\s,:""\[\]{}]+|[\[\]{}]");
        readonly object value;

        Json(object value) => this.value = value;

        public static Json Parse(string text)
        {
            Match token = Token.Match(text);
            return Read(ref token, 0);
        }

        public bool IsNull => value == null;
        public float Number => (float)As<double>("a number");
        public string Text => As<string>("a text");
        public List<Json> Items => As<List<Json>>("a list");
        public Json this[int index] => index < Items.Count ? Items[index] : throw new FormatException("a list is too short");
        public Json this[string key] => As<Dictionary<string, Json>>("an object").TryGetValue(key, out Json field) ? field : throw new FormatException("`" + key + "` is missing");
        public int Index(int count) => Number >= 0 && Number < count ? (int)Number : throw new FormatException("there is no link " + Number);
        public Vector3 Vector(int at = 0) => new Vector3(this[at].Number, this[at + 1].Number, this[at + 2].Number);
        public Matrix4x4 ToMatrix() => Matrix(Vector(), Vector(3), Vector(6), Vector(9));

        T As<T>(string kind) => value is T ? (T)value : throw new FormatException("something is not " + kind);

        static Json Read(ref Match token, int depth)
        {
            string text = token.Success && depth < 16 ? token.Value : throw new FormatException("it is cut short");
            token = token.NextMatch();
            if (text[0] == '"') return new Json(Regex.Unescape(text.Substring(1, text.Length - 2)));
            if (text == "null") return new Json(null);
            if (text == "true" || text == "false") return new Json(text);
            if (double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)) return new Json(number);
            if (text != "[" && text != "{") throw new FormatException("`" + text + "` is not JSON");
            var items = new List<Json>();
            while (token.Value != "]" && token.Value != "}") items.Add(Read(ref token, depth + 1));
            token = token.NextMatch();
            if (text == "[") return new Json(items);
            var fields = new Dictionary<string, Json>();
            for (int i = 0; i + 1 < items.Count; i += 2) fields[items[i].Text] = items[i + 1];
            return new Json(fields);
        }
    }

    sealed class Smoother
    {
        readonly float duration = 0.25f;
        readonly Watch watch = new Watch();
        readonly Inertializer inertializer;
        readonly FootLock footLock;

        /// <summary>With no cures, it hides pops alone.</summary>
        public Smoother(Json cures, string[] names)
        {
            inertializer = new Inertializer(names.Length);
            if (cures == null) return;
            if (cures["fadescope_cures"].Number != 1) throw new FormatException("it is for a newer smoother");
            duration = cures["duration"].Number;
            if (!cures["lock"].IsNull) footLock = new FootLock(cures["lock"], names);
        }

        /// <summary>The joint whose parent is the frame's base, or -1 if no foot is locked.</summary>
        public int TopJoint => footLock == null ? -1 : footLock.Joints[0];

        /// <summary>Changes the mixer's pose into the one to draw.</summary>
        public void Update(Frame frame, Joint[] joints)
        {
            watch.Update(frame.Plays, frame.Seconds);
            inertializer.Update(watch, watch.IsChanging ? duration : 0, frame.Seconds, joints);
            footLock?.Update(frame, watch.IsChanging || inertializer.IsBlending, joints);
        }
    }

    /// <summary>Whether the mixer did anything that may make the pose jump.</summary>
    sealed class Watch
    {
        const float Unseen = 0.02f, ShortestFade = 0.09f, QuickFade = 0.22f, Easing = 3.2f, PlayInTime = 2.5f;

        readonly List<Play> followed = new List<Play>();
        /// <summary>How fast each one's time and weight last moved.</summary>
        readonly List<Vector2> paces = new List<Vector2>();
        bool wasFading;

        public bool IsCut { get; private set; }
        public bool IsQuick { get; private set; }
        public bool IsChanging { get; private set; }

        public void Update(List<Play> plays, float seconds)
        {
            foreach (Play play in plays)
            {
                if (Play.Find(followed, play.Id) >= 0) continue;
                followed.Add(new Play { Id = play.Id, Time = play.Time, Lap = play.Lap });
                paces.Add(Vector2.Zero);
            }
            bool isFading = IsCut = IsQuick = IsChanging = false;
            for (int i = followed.Count - 1; i >= 0; i--)
            {
                Play was = followed[i];
                int at = Play.Find(plays, was.Id);
                Play now = followed[i] = at < 0 ? new Play { Id = was.Id, Time = was.Time, Lap = was.Lap } : plays[at];
                if (seconds > 0)
                {
                    Vector2 pace = paces[i];
                    float step = now.Weight - was.Weight;
                    IsQuick |= Math.Abs(step) > seconds / QuickFade && (IsMidway(was.Weight) || IsMidway(now.Weight));
                    IsCut |= HasLeapt(ref pace.Y, was.Weight, step, seconds) | WasSet(ref pace.X, was, now, seconds);
                    IsChanging |= IsCut || Math.Abs(step) > Unseen * seconds;
                    isFading |= Math.Abs(step) > seconds && IsMidway(now.Weight);
                    paces[i] = pace;
                }
                if (now.Weight != 0) continue;
                followed.RemoveAt(i);
                paces.RemoveAt(i);
            }
            if (seconds > 0) wasFading = isFading;
        }

        static bool IsMidway(float weight) => weight > Unseen && weight < 1 - Unseen;

        bool HasLeapt(ref float pace, float was, float step, float seconds)
        {
            float due = pace * seconds, most = Math.Min(Easing * Math.Abs(due), 2 * seconds / ShortestFade);
            pace = step / seconds;
            if (due == 0 || (step * due < 0 && !IsMidway(was))) most = wasFading ? 0 : seconds / ShortestFade;
            else if (step * due < 0) most = 0;
            return Math.Abs(step) > Math.Max(most, Unseen);
        }

        static bool WasSet(ref float rate, Play was, Play now, float seconds)
        {
            float due = rate * seconds, step = now.Time - was.Time;
            if (now.Lap > 0) step -= now.Lap * (float)Math.Round(step / now.Lap);
            bool isOffCourse = Math.Abs(step - due) > PlayInTime * Math.Max(Math.Abs(due), seconds);
            rate = step / seconds;
            return isOffCourse && Math.Min(was.Weight, now.Weight) > Unseen;
        }
    }

    /// <summary>An offset that comes to rest by a deadline, with the least jerk.</summary>
    struct Glide
    {
        public Vector4 Offset;
        Vector4 velocity, acceleration;

        /// <summary>One frame of the quintic: each row gives a new value from the three old ones.</summary>
        public static Matrix4x4 Stride(float seconds, float t)
        {
            if (seconds >= t) return new Matrix4x4();
            float p = seconds / t, q = 1 - p;
            return Matrix(
                new Vector3(1 + 3 * p + 6 * p * p, p * (1 + 3 * p) * t, p * p * t * t / 2) * (q * q * q),
                new Vector3(-30 * p * p / t, 1 + 2 * p - 15 * p * p, p * (1 - 2.5f * p) * t) * (q * q),
                new Vector3(-60 * p * (1 - 2 * p) / (t * t), -12 * p * (3 - 5 * p) / t, 1 - 8 * p + 10 * p * p) * q,
                Vector3.Zero);
        }

        public void Advance(ref Matrix4x4 m) => this = new Glide
        {
            Offset = Offset * m.M11 + velocity * m.M12 + acceleration * m.M13,
            velocity = Offset * m.M21 + velocity * m.M22 + acceleration * m.M23,
            acceleration = Offset * m.M31 + velocity * m.M32 + acceleration * m.M33
        };
    }

    /// <summary>An offset that takes up each change of velocity, and hands it on over a few frames.</summary>
    struct Lag
    {
        const float Course = 20;

        public Vector4 Offset;
        Vector4 velocity, drift;

        public void Follow(Vector4 change, float seconds, float timeConstant)
        {
            float span = timeConstant + seconds;
            drift -= change;
            velocity = ((velocity - change) * (timeConstant * timeConstant) + (drift * (2 * timeConstant) - Offset) * seconds) / (span * span);
            Offset += velocity * seconds;
            drift *= Course * timeConstant / (Course * timeConstant + seconds);
        }
    }

    /// <summary>Each joint's rotation, position and scale keeps its course through a cut, and then glides to the new animation.</summary>
    sealed class Inertializer
    {
        const float LeastJump = 0.005f, StandsOut = 2, Flip = 0.5f, MostLag = 0.018f, Soft = 0.25f, Shortest = 0.8f, Memory = 0.2f, Forgotten = 1e-4f;

        sealed class Channel
        {
            public bool IsRotation;
            public Vector4 Given, Last, Velocity;
            public float Usual;
            public Glide Glide;
            public Lag Lag;

            public Vector4 Offset => Glide.Offset + Lag.Offset;

            public Vector4 Toward(Vector4 like) => IsRotation && Vector4.Dot(Given, like) < 0 ? -Given : Given;
        }

        readonly Channel[] channels;
        bool hasBegun, hasJustJumped;
        float left, softFor;

        public Inertializer(int joints) => channels = Enumerable.Range(0, 3 * joints).Select(i => new Channel { IsRotation = i % 3 == 0 }).ToArray();

        public bool IsBlending => left > 0 || softFor > 0;

        /// <summary>The duration is 0 while nothing is to be hidden.</summary>
        public void Update(Watch watch, float duration, float seconds, Joint[] joints)
        {
            for (int i = 0; i < joints.Length; i++)
            {
                Quaternion turn = joints[i].Rotation;
                channels[3 * i].Given = new Vector4(turn.X, turn.Y, turn.Z, turn.W);
                channels[3 * i + 1].Given = new Vector4(joints[i].Position, 0);
                channels[3 * i + 2].Given = new Vector4(joints[i].Scale, 0);
            }
            if (hasBegun && seconds > 0)
            {
                bool jumps = duration > 0 && (watch.IsCut || !hasJustJumped) && HasJumped(seconds, !watch.IsCut);
                if (jumps) left = duration;
                if (jumps || watch.IsQuick) softFor = Math.Min(Soft, duration);
                Follow(jumps, seconds);
                left = Math.Max(left - seconds, 0);
                softFor = Math.Max(softFor - seconds, 0);
                hasJustJumped = jumps;
            }
            else foreach (Channel channel in channels) channel.Last = channel.Toward(channel.Last);
            hasBegun = true;
            for (int i = 0; IsBlending && i < channels.Length; i++)
            {
                Vector4 moved = channels[i].Last + channels[i].Offset;
                if (channels[i].Offset == Vector4.Zero || !IsFinite(moved.Length())) continue;
                var vector = new Vector3(moved.X, moved.Y, moved.Z);
                if (i % 3 == 1) joints[i / 3].Position = vector;
                else if (i % 3 == 2) joints[i / 3].Scale = vector;
                else if (moved != Vector4.Zero) joints[i / 3].Rotation = Quaternion.Normalize(new Quaternion(vector, moved.W));
            }
        }

        bool HasJumped(float seconds, bool onlyFlips)
        {
            float least = (onlyFlips ? Flip : LeastJump) / seconds;
            foreach (Channel channel in channels)
            {
                if (onlyFlips && !channel.IsRotation) continue;
                Vector4 step = channel.Toward(channel.Last) - channel.Last;
                bool standsOut = (step / seconds - channel.Velocity).LengthSquared() > Math.Max(least * least, StandsOut * StandsOut * channel.Usual);
                if (standsOut && (!onlyFlips || step.Length() > Flip)) return true;
            }
            return false;
        }

        void Follow(bool jumps, float seconds)
        {
            float rate = 1 / seconds, kept = Decay(2 * seconds / Memory), lag = MostLag * Ramp(softFor - seconds, 0, Soft);
            Matrix4x4 stride = Glide.Stride(seconds, left);
            foreach (Channel channel in channels)
            {
                Vector4 value = channel.Toward(jumps ? channel.Last + channel.Offset : channel.Last);
                Vector4 change = (value - channel.Last) * rate - channel.Velocity;
                if (jumps)
                {
                    float oddness = Clamp((Sqrt(change.LengthSquared() / Math.Max(channel.Usual, Forgotten)) - 1) / (StandsOut - 1), 0, 1);
                    Vector4 jump = hasJustJumped ? change * oddness : change;
                    channel.Glide.Offset -= jump * seconds;
                    change -= jump;
                }
                if (left <= seconds) channel.Glide = new Glide();
                else channel.Glide.Advance(ref stride);
                if (softFor <= seconds) channel.Lag = new Lag();
                else channel.Lag.Follow(change, seconds, lag);
                Vector4 moved = value + channel.Offset;
                if (channel.IsRotation && moved != Vector4.Zero && moved.Length() < Shortest) channel.Glide.Offset += Vector4.Normalize(moved) * Shortest - moved;
                float usual = Math.Max(change.LengthSquared(), channel.Usual * kept);
                channel.Usual = usual > Forgotten ? usual : 0;
                channel.Last = value;
                channel.Velocity = IsFinite(change.Length()) ? channel.Velocity + change : Vector4.Zero;
            }
        }
    }

    /// <summary>A leg, and two-bone IK. Its joints are places in the lock's chain.</summary>
    sealed class Leg
    {
        const float MostReach = 0.98f, Tucked = 0.7f, Folded = 0.97f;

        /// <summary>Each point of the sole, in the character's space.</summary>
        public readonly Vector3[] Sole;
        readonly int hipLink, kneeLink, footLink;
        readonly string ankle;
        readonly Vector3 ownEnd, ownHinge;
        readonly int[] soleLinks;
        readonly Vector3[] solePoints, soleLifts;
        Vector3 hip, knee, end;

        public Leg(Json fields, int links)
        {
            hipLink = fields["hip"].Index(links);
            kneeLink = fields["knee"].Index(links);
            footLink = fields["foot"].Index(links);
            ankle = fields["ankle"].Text;
            ownEnd = fields["end"].Vector();
            ownHinge = fields["hinge"].Vector();
            List<Json> points = fields["sole"].Items;
            soleLinks = points.Select(point => point["joint"].Index(links)).ToArray();
            solePoints = points.Select(point => point["at"].Vector()).ToArray();
            soleLifts = points.Select(point => Vector3.UnitY * point["lift"].Number).ToArray();
            Sole = points.Count > 0 ? new Vector3[points.Count] : throw new FormatException("a leg has no sole");
        }

        public Vector2 End => Flat(end);
        public Vector3 Span => end - hip;
        public float HipHeight => hip.Y;
        public float Length => Vector3.Distance(hip, knee) + Vector3.Distance(knee, end);

        public void Place(Matrix4x4[] placed)
        {
            hip = placed[hipLink].Translation;
            knee = placed[kneeLink].Translation;
            end = Vector3.Transform(ownEnd, placed[footLink]);
            for (int i = 0; i < Sole.Length; i++) Sole[i] = Vector3.Transform(solePoints[i], placed[soleLinks[i]]) - soleLifts[i];
        }

        public Vector3 WithinReach(Vector3 shift)
        {
            if (shift == Vector3.Zero) return shift;
            Vector3 animated = end - hip;
            float nearest = Math.Min(animated.Length(), (animated + shift).Length());
            Vector3 wanted = animated + shift * Ramp(nearest, 0, Tucked * Length);
            float room = Math.Max(MostReach * Length - animated.Length(), 1e-6f), more = Math.Max(wanted.Length() - animated.Length(), 0);
            float most = animated.Length() + more * room / Sqrt(room * room + more * more);
            return (wanted.Length() > most ? wanted * (most / wanted.Length()) : wanted) - animated;
        }

        public void Reach(FootLock feet, Vector3 shift, float yaw, Joint[] joints)
        {
            Vector3 thigh = knee - hip, shin = end - knee, wanted = end + shift - hip;
            Matrix4x4 parent = feet.Parent(kneeLink);
            Vector3 hinge = Unit(Vector3.TransformNormal(ownHinge, parent)) * (parent.GetDeterminant() < 0 ? -1 : 1);
            Vector3 upper = thigh - hinge * Vector3.Dot(thigh, hinge), lower = shin - hinge * Vector3.Dot(shin, hinge);
            float lengths = upper.Length() * lower.Length();
            double half = Math.Atan2(Vector3.Dot(Vector3.Cross(upper, lower), hinge), Vector3.Dot(upper, lower)) / 2;
            float nearer = ((end - hip).LengthSquared() - wanted.LengthSquared()) / (4 * lengths);
            Quaternion atKnee = About(hinge, IsFinite(nearer) ? (float)(2 * (Bent((float)Math.Sin(half), nearer) - half)) : 0);
            Vector3 reached = thigh + Vector3.Transform(shin, atKnee);
            var atHip = new Quaternion(Vector3.Cross(reached, wanted), reached.Length() * wanted.Length() + Vector3.Dot(reached, wanted));
            atHip = atHip.LengthSquared() > 0 ? Quaternion.Normalize(atHip) : Quaternion.Identity;
            atHip = About(Unit(-wanted), ankle == "stiff" ? yaw : yaw / 2) * atHip;
            feet.Turn(kneeLink, atKnee, joints);
            feet.Turn(hipLink, atHip, joints);
            if (ankle == "joined") feet.Turn(footLink, Quaternion.Conjugate(atHip * atKnee) * About(Vector3.UnitY, yaw), joints);
            if (ankle != "loose") return;
            feet.Turn(footLink, About(Vector3.UnitY, yaw), joints);
            Vector3 moved = Vector3.TransformNormal(hip + Vector3.Transform(reached, atHip) - end, Inverse(feet.Parent(footLink)));
            if (IsFinite(moved.Length())) joints[feet.Joints[footLink]].Position += moved;
        }

        /// <summary>Half the knee's angle, once the square of its sine has grown by so much.</summary>
        static double Bent(float sine, float more)
        {
            float exact = Sqrt(Clamp(sine * sine + more, 0, Math.Max(sine * sine, Folded)));
            return Math.Asin(Clamp(sine >= 0 ? exact : exact + 2 * sine * Clamp(1 - 5 * (exact + sine), 0, 1), -1, 1));
        }
    }

    /// <summary>What the animation does with one foot. A Vector2 is an (x, z) on the ground.</summary>
    sealed class Contact
    {
        const float Low = 0.018f, Hover = 0.03f, Slide = 0.045f, Steep = 0.3f, SwingBegins = 0.3f, FullSwing = 1.6f;
        const float Slow = 0.5f, Overtaking = 1.2f, Foresight = 0.033f, PaceChange = 16, Bearing = 0.006f, Telling = 0.045f;

        struct Stance
        {
            public Vector2 Slide, SteadyWay;
            public float SteadySeconds;
            public bool IsDisturbed;
        }

        public readonly Vector2[] Points;
        float height, ground, pace;
        Stance stance;

        public Contact(Vector3[] sole)
        {
            Points = sole.Select(Flat).ToArray();
            height = sole.Min(at => at.Y);
        }

        public int Pivot { get; private set; }
        public float Swing { get; private set; }
        public bool Stands { get; private set; }
        /// <summary>The mean slip of a steady stance that has just ended.</summary>
        public Vector2? SteadySlip { get; private set; }
        public float Height => height;
        public float Clearance => height - ground;

        /// <summary>`lowest` is the height of the lowest foot on the last frame.</summary>
        public void Observe(FootLock tick, Vector3[] sole, float lowest)
        {
            float size = tick.Height, seconds = tick.Seconds, lastHeight = height, lastPace = pace;
            height = float.MaxValue;
            foreach (Vector3 at in sole) height = Math.Min(height, at.Y);
            Vector2 slip = new Vector2(float.PositiveInfinity), own = Vector2.Zero;
            for (int i = 0; i < Points.Length; i++)
            {
                Vector2 now = Flat(sole[i]), velocity = tick.OverTheGround(Points[i], now);
                if (sole[i].Y <= height + Low * size && velocity.LengthSquared() < slip.LengthSquared())
                {
                    Pivot = i;
                    slip = velocity;
                    own = (now - Points[i]) / seconds;
                }
                Points[i] = now;
            }
            float rise = (height - lastHeight) / seconds;
            ground = Math.Max(Math.Min(ground + (height <= Hover * size ? 2 * Low * size * seconds : 0), height), 0);
            bool isLow = tick.IsGrounded && Clearance <= Low * size;
            Stands = isLow && own.Length() <= FootLock.Still * size;

            Vector2 way = tick.Velocity - tick.Ground;
            pace = Vector2.Dot(own + way, way) / Math.Max(way.LengthSquared(), Slow * size * Slow * size);
            Swing = Ramp(pace + Foresight * Clamp((pace - lastPace) / seconds, -PaceChange, PaceChange), SwingBegins, FullSwing);

            SteadySlip = null;
            if (!isLow)
            {
                if (!stance.IsDisturbed && stance.SteadySeconds > Telling) SteadySlip = stance.SteadyWay / stance.SteadySeconds;
                stance = new Stance();
            }
            else if (Math.Abs(rise) <= Steep * Math.Max(size, slip.Length()) && pace <= Overtaking)
            {
                stance.Slide = Turned(stance.Slide, -tick.Yaw);
                if (rise >= -FootLock.Still * size) stance.Slide += tick.Unexplained(slip) * seconds;
                if (height <= lowest + Bearing * size)
                {
                    stance.SteadyWay += slip * seconds;
                    stance.SteadySeconds += seconds;
                    stance.IsDisturbed |= !tick.IsSteady;
                }
            }
        }

        public bool HasSlid(bool isLeftAlone)
        {
            if (isLeftAlone) stance = new Stance { IsDisturbed = true };
            if (!(stance.Slide.Length() > Slide)) return false;
            stance.Slide = Vector2.Zero;
            return true;
        }
    }

    /// <summary>The ground grips a foot the more, the lower it is drawn.</summary>
    sealed class Foot
    {
        const float Firm = 0.002f, Free = 0.03f, Clear = 0.036f, Rounding = 0.1f, Sunk = 0.008f, Near = 0.015f, Creep = 0.01f;
        const float Lying = 0.35f, Upright = 0.6f;
        const float Held = 0.6f, Gripping = 0.065f, Lifting = 0.019f, KneeLag = 0.02f, Bent = 0.8f, Fastest = 5.9f, FastestTurn = 1.5f;
        const float Hardest = 55, Overdue = 0.45f, MostYaw = 0.6f, Settling = 0.45f, Spring = 4, StayingUp = 0.75f;

        public readonly Leg Leg;
        public readonly Contact Contact;
        readonly Vector2[] put;
        /// <summary>Its shift over the ground as x and y, and its yaw as z; and how fast those change.</summary>
        Vector3 offset, velocity;
        float heldFor, staysUp, raised, bend;
        Vector2 lift;

        public Foot(Leg leg)
        {
            Leg = leg;
            Contact = new Contact(leg.Sole);
            put = Contact.Points.ToArray();
        }

        /// <summary>How far the leg's end is moved.</summary>
        public Vector3 Nudge { get; private set; }
        public float Yaw => offset.Z;
        public bool IsSound => IsFinite((offset + velocity).Length() + lift.Y + bend + Contact.Clearance);
        public bool CanCarry => heldFor > 0 && staysUp == 0;
        Vector2 Away => new Vector2(offset.X, offset.Y);

        public void Follow(FootLock tick, bool isCarried)
        {
            Step(tick, isCarried);
            float upright = Ramp(Leg.HipHeight / Leg.Length, Lying, Upright);
            Raise(tick, upright);
            float drawn = (Contact.Clearance + (lift.Y + Nudge.Y) / 2) / tick.Height;
            float grip = tick.IsGrounded ? (1 - Ramp(drawn, Firm, Free)) * upright : 0;
            heldFor = grip > Held ? Math.Min(heldFor + tick.Seconds, Settling) : 0;
            Shift(tick, grip, Holding(tick));

            Nudge = EaseTheKnee(Leg.WithinReach(new Vector3(offset.X, lift.Y, offset.Y)), tick.Seconds);
            for (int i = 0; i < put.Length; i++) put[i] = Leg.End + Turned(Contact.Points[i] - Leg.End, Yaw) + Away;
        }

        void Step(FootLock tick, bool isCarried)
        {
            float away = Away.Length(), yaw = Math.Abs(Yaw);
            bool hasSettled = heldFor >= Settling && Contact.Stands && (away > Near * tick.Height || yaw > MostYaw / 4);
            bool isStrained = hasSettled || away > tick.Step || yaw > 0.9f * MostYaw;
            bool isDue = away > Overdue * Leg.Length || (isStrained && isCarried && !tick.IsMoving);
            if (heldFor == 0) staysUp = Math.Max(staysUp - tick.Seconds, 0);
            else if (isDue) staysUp = Math.Max(StayingUp * tick.Release, tick.Seconds);
        }

        void Raise(FootLock tick, float upright)
        {
            float size = tick.Height, rounding = Rounding * size, spans = tick.Seconds / Lifting;
            float swing = tick.IsAlert ? Contact.Swing : 0, sunk = tick.IsAlert ? Math.Max(-Contact.Clearance - Sunk * size, 0) : 0;
            float shortBy = Clear * size - Contact.Clearance - sunk, rounded = Math.Max(shortBy + rounding, 0);
            float whole = shortBy > rounding ? shortBy : rounded * rounded / (4 * rounding);
            raised = Ease(raised, staysUp > 0 ? 1 : swing, spans);
            lift.X = Ease(lift.X, (sunk + raised * whole) * upright, spans);
            lift.Y = Ease(lift.Y, lift.X, spans);
        }

        Vector3 Holding(FootLock tick)
        {
            float seconds = tick.Seconds, creep = Creep * tick.Height;
            if (!tick.IsAlert) return -new Vector3(Limited(Away / seconds, creep), Clamp(Yaw / seconds, -10 * creep, 10 * creep));
            float firmness = Yaw * tick.Yaw < 0 ? Math.Max(1 - Yaw * Yaw / (MostYaw * MostYaw), 0) : 1;
            float spin = Clamp(-tick.Yaw * firmness / seconds, -FastestTurn, FastestTurn);
            Vector2 unheld = Leg.End + Turned(Contact.Points[Contact.Pivot] - Leg.End, Yaw + spin * seconds) + Away;
            return new Vector3(-Limited(tick.Unexplained(tick.OverTheGround(put[Contact.Pivot], unheld)), Fastest * Leg.Length), spin);
        }

        void Shift(FootLock tick, float grip, Vector3 holding)
        {
            float seconds = tick.Seconds, rate = Spring / Math.Max(tick.Release, seconds) * (1 - grip), kept = Decay(rate * seconds);
            Vector3 pull = velocity + offset * rate, free = ((offset + pull * seconds) * kept - offset) / seconds;
            float spans = tick.IsAlert || grip > Held ? seconds / Gripping * grip / Math.Max(1 - grip, 1e-6f) : 0;
            Vector3 braking = (holding - free) * (1 - Decay(spans));
            float hardest = Hardest * tick.Height * seconds;
            if (braking.Length() > hardest) braking *= hardest / braking.Length();
            offset += (free + braking) * seconds;
            velocity = (velocity - pull * rate * seconds) * kept + braking;
            if (offset.Length() < 1e-5f && velocity.Length() < 1e-3f) offset = velocity = Vector3.Zero;
        }

        static float OtherSide(float side) => Sqrt(Math.Max(1 - side * side, 0));

        Vector3 EaseTheKnee(Vector3 shift, float seconds)
        {
            float had = OtherSide(Leg.Span.Length() / Leg.Length), wanted = OtherSide((Leg.Span + shift).Length() / Leg.Length);
            float lag = KneeLag * (1 - Ramp(Math.Max(had, wanted), 0, Bent)), whole = wanted - had;
            bend = Math.Max(Ease(bend, whole, seconds / Math.Max(lag, 1e-6f)), Math.Min(whole, 0));
            return bend == whole ? shift : Unit(Leg.Span + shift) * OtherSide(had + bend) * Leg.Length - Leg.Span;
        }
    }

    /// <summary>While the mix changes, or steps slide, a foot that is low stays still.</summary>
    sealed class FootLock
    {
        public const float Still = 0.05f;
        const float AfterAChange = 0.35f, AfterASlide = 1.05f, LongestFrame = 0.2f, Teleport = 0.25f, SnapTurn = 0.8f;
        const float Falling = 3, SteadySpeed = 1, SteadyTurn = 0.3f, Moving = 0.2f, Learning = 0.25f, TooFarOff = 0.4f;

        /// <summary>The pose's joint for each link of the chain.</summary>
        public readonly int[] Joints;
        public readonly float Height, Step, Release;
        // What all feet are told on one frame, in the character's space.
        public float Seconds, Yaw;
        public Vector2 Velocity, Ground;
        public bool IsGrounded, IsSteady, IsAlert;

        readonly int[] parents;
        /// <summary>Each link in the character's space, and last the base.</summary>
        readonly Matrix4x4[] placed;
        readonly Matrix4x4 baseFromCharacter;
        readonly Leg[] legs;
        Foot[] feet;
        Matrix4x4 last;
        float climb, alert;
        bool isClimbChanging, isGroundSure;

        public FootLock(Json fields, string[] names)
        {
            Height = fields["height"].Number;
            Step = fields["step"].Number;
            Release = fields["release"].Number;
            List<Json> chain = fields["chain"].Items;
            Joints = chain.Count > 0 ? chain.Select(link => Find(names, link["name"].Text)).ToArray() : throw new FormatException("the lock has no joints");
            parents = chain.Select((link, i) => link["parent"].IsNull ? chain.Count : link["parent"].Index(i)).ToArray();
            placed = new Matrix4x4[chain.Count + 1];
            placed[chain.Count] = fields["character_from_base"].ToMatrix();
            baseFromCharacter = Inverse(placed[chain.Count]);
            legs = fields["legs"].Items.Select(leg => new Leg(leg, chain.Count)).ToArray();
        }

        public bool IsMoving => Vector2.Distance(Velocity, Ground) > Moving * Height;
        public Matrix4x4 Parent(int link) => placed[parents[link]];
        public Vector2 OverTheGround(Vector2 from, Vector2 to) => (to - Turned(from, -Yaw)) / Seconds + Velocity;
        public Vector2 Unexplained(Vector2 slip) => slip - Ground * Clamp(Vector2.Dot(slip, Ground) / Math.Max(Ground.LengthSquared(), 1e-12f), 0, 1);

        public void Update(Frame frame, bool isChanging, Joint[] joints)
        {
            for (int link = 0; link < Joints.Length; link++) placed[link] = joints[Joints[link]].ToMatrix() * Parent(link);
            foreach (Leg leg in legs) leg.Place(placed);
            Seconds = frame.Seconds;
            Matrix4x4 world = baseFromCharacter * frame.Base;
            if (feet == null || Seconds > LongestFrame || !Array.TrueForAll(feet, foot => foot.IsSound))
            {
                feet = Array.ConvertAll(legs, leg => new Foot(leg));
                Velocity = Ground = Vector2.Zero;
                climb = alert = 0;
                IsGrounded = isClimbChanging = false;
                last = world;
            }
            else if (Seconds > 0)
            {
                MeasureTravel(frame, world);
                Follow(isChanging);
                last = world;
            }
            foreach (Foot foot in feet)
                if ((foot.Nudge != Vector3.Zero || foot.Yaw != 0) && IsFinite(foot.Nudge.Length())) foot.Leg.Reach(this, foot.Nudge, foot.Yaw, joints);
        }

        /// <summary>The turn is in the character's space. The parent may be scaled or mirrored.</summary>
        public void Turn(int link, Quaternion by, Joint[] joints)
        {
            var given = new Vector3(by.X, by.Y, by.Z);
            Vector3 axis = Unit(Vector3.TransformNormal(given, Matrix4x4.Transpose(Parent(link)))) * given.Length();
            if (axis == Vector3.Zero || !IsFinite(axis.Length())) return;
            joints[Joints[link]].Rotation = new Quaternion(Parent(link).GetDeterminant() < 0 ? -axis : axis, by.W) * joints[Joints[link]].Rotation;
        }

        // Importers respell a name's signs, so letters and digits alone decide where no name is the same.
        static int Find(string[] names, string name)
        {
            int joint = Array.IndexOf(names, name);
            if (joint < 0) joint = Array.FindIndex(names, own => own.Where(char.IsLetterOrDigit).SequenceEqual(name.Where(char.IsLetterOrDigit)));
            return joint >= 0 ? joint : throw new FormatException("there is no joint `" + name + "`");
        }

        void MeasureTravel(Frame frame, Matrix4x4 world)
        {
            Matrix4x4 fromWorld = Inverse(world);
            Vector3 inWorld = (world.Translation - last.Translation) / Seconds - frame.GroundVelocity;
            Vector3 ahead = Vector3.TransformNormal(Axis(last, 2), fromWorld);
            Vector2 velocity = Flat(Vector3.TransformNormal(inWorld, fromWorld));
            float rise = inWorld.Y / Axis(world, 1).Length(), angle = Axis(world, 2) == Axis(last, 2) ? 0 : -(float)Math.Atan2(ahead.X, ahead.Z);
            float change = Math.Max(Vector2.Distance(velocity, Velocity), Math.Abs(rise - climb));
            Yaw = 0;
            IsSteady = false;
            if (!(change * Seconds <= Teleport * Height && Math.Abs(angle) <= SnapTurn)) return;
            bool wasClimbChanging = isClimbChanging;
            isClimbChanging = Math.Abs(rise - climb) > Falling * Seconds;
            IsGrounded = frame.IsGrounded ?? !(isClimbChanging && wasClimbChanging && Math.Abs(rise) > 0.01f);
            IsSteady = change <= SteadySpeed * Height * Seconds && Math.Abs(angle) <= SteadyTurn * Seconds;
            Velocity = velocity;
            Yaw = angle;
            climb = rise;
        }

        void Follow(bool isChanging)
        {
            float still = Still * Height, lowest = float.MaxValue;
            foreach (Foot foot in feet) lowest = Math.Min(lowest, foot.Contact.Height);
            bool stands = !isChanging;
            IsSteady &= !isChanging;
            Ground = isChanging && !isGroundSure ? Vector2.Zero : Turned(Ground, -Yaw);
            foreach (Foot foot in feet)
            {
                foot.Contact.Observe(this, foot.Leg.Sole, lowest);
                stands &= foot.Contact.Stands;
            }

            Vector2 learnt = Ground;
            if (stands && IsSteady)
            {
                learnt = Vector2.Lerp(Velocity, Ground, Decay(Seconds / Learning));
                if (Vector2.Distance(learnt, Velocity) < 0.1f * still) learnt = Velocity;
                isGroundSure = true;
            }
            alert = Math.Max(alert - Seconds, isChanging ? AfterAChange : 0);
            foreach (Foot foot in feet)
            {
                if (foot.Contact.SteadySlip.HasValue)
                {
                    Vector2 slip = foot.Contact.SteadySlip.Value;
                    bool isNearer = Vector2.Distance(slip, Ground) < slip.Length() && Ground.Length() > 0.1f * still;
                    learnt = isNearer || slip.Length() > TooFarOff * Vector2.Distance(slip, Velocity) ? slip : Vector2.Zero;
                    isGroundSure &= isNearer;
                }
                if (foot.Contact.HasSlid(stands && (Velocity.Length() > still || Yaw == 0))) alert = AfterASlide;
            }

            IsAlert = alert > 0 && IsGrounded;
            foreach (Foot foot in feet)
            {
                bool isCarried = false;
                foreach (Foot other in feet) isCarried |= other != foot && other.CanCarry;
                foot.Follow(this, isCarried);
            }
            Ground = learnt;
        }
    }
}
