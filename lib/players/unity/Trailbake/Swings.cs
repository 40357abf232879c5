using System;
using System.Collections.Generic;
using System.Linq;

namespace Trailbake
{
    /// <summary>A clip that the character is showing.</summary>
    public struct Playhead
    {
        public string clip;
        public float time, duration, speed;
    }

    /// <summary>One run through a clip. An old one may still fade as a new one starts.</summary>
    public class Swing
    {
        public Sweep sweep;
        /// <summary>In the clip. It runs on by itself once the clip has moved on.</summary>
        public float time = float.NegativeInfinity;
        /// <summary>The last birth time that shows.</summary>
        public float stop;
        public float speed = 1, lifetime;
        public bool visible, live = true;
        public readonly float[] lanes = new float[8];
        /// <summary>Of one that stays in the world: x, y and z of each vertex there.</summary>
        public float[] pinned;
    }

    /// <summary>Keeps trails in step with clips. It needs nothing of Unity.</summary>
    public class Swings
    {
        public readonly List<Swing> all = new List<Swing>();
        /// <summary>Seconds. 0 takes the file's.</summary>
        public float lifetime;
        public bool stayInWorld;

        readonly IList<Sweep> sweeps;
        readonly Action<string> complain;
        readonly HashSet<string> said = new HashSet<string>();
        readonly Dictionary<string, Sweep> byClip = new Dictionary<string, Sweep>();
        readonly float[] matrixBefore = new float[12];

        /// <param name="clips">Those of the character, or null if they are not known.</param>
        public Swings(IList<Sweep> sweeps, IList<string> clips, Action<string> complain)
        {
            this.sweeps = sweeps;
            this.complain = complain;
            SetWeapon("");
            if (sweeps.Count == 0) Say("the model has no static trail. Bake one with --playback static, as FBX.");
            else if (clips != null && !clips.Any(clip => Find(clip) != null)) Say($"the model has trails for {Listed(sweeps.Select(each => each.clip))}, and the character has {Listed(clips)}.");
        }

        /// <summary>Trails that start from now on are those of this weapon. Empty takes the first, and null none.</summary>
        public void SetWeapon(string name)
        {
            if (name == "" && sweeps.Count > 0) name = sweeps[0].weapon;
            byClip.Clear();
            foreach (Sweep sweep in sweeps.Where(each => each.weapon == name)) byClip[sweep.clip] = sweep;
            if (name != null && sweeps.Count > 0 && byClip.Count == 0) Say($"the model has no weapon '{name}'. It has {Listed(sweeps.Select(each => each.weapon))}.");
        }

        /// <param name="elapsed">Seconds of the animator's time.</param>
        /// <param name="matrix">From the character to the world: three rows of four.</param>
        public void Update(List<Playhead> heads, float elapsed, float[] matrix)
        {
            foreach (Swing swing in all)
            {
                int found = heads.Count - 1;
                while (found >= 0 && !(Find(heads[found].clip) == swing.sweep && heads[found].time < heads[found].duration)) found--;
                // A jump of more than halfway back is a loop or a new attack. Any other is a seek.
                if (swing.live && (found < 0 || (heads[found].speed * elapsed > 0 && heads[found].time < swing.time / 2)))
                {
                    if (swing.time + elapsed * swing.speed < swing.stop) swing.stop = swing.time;
                    swing.live = false;
                }
                if (!swing.live) Show(swing, swing.time + Math.Abs(elapsed) * swing.speed, matrix);
            }
            all.RemoveAll(swing => !swing.live && !swing.visible);
            foreach (Playhead head in heads)
            {
                Sweep sweep = Find(head.clip);
                if (sweep == null || head.time >= head.duration) continue;
                Swing live = Follower(sweep, head.duration);
                if (head.speed > 0) live.speed = head.speed;
                Show(live, head.time, matrix);
            }
            matrix.CopyTo(matrixBefore, 0);
        }

        Sweep Find(string clip)
        {
            Sweep sweep;
            return byClip.TryGetValue(clip, out sweep) ? sweep : null;
        }

        Swing Follower(Sweep sweep, float duration)
        {
            foreach (Swing swing in all)
            {
                if (swing.live && swing.sweep == sweep) return swing;
            }
            all.Add(new Swing { sweep = sweep, stop = duration, pinned = stayInWorld ? new float[sweep.points.Length] : null });
            return all[all.Count - 1];
        }

        void Show(Swing swing, float time, float[] matrix)
        {
            if (swing.pinned != null && swing.time < swing.stop) Pin(swing, time, matrix);
            swing.time = time;
            swing.lifetime = Math.Max(lifetime > 0 ? lifetime : swing.sweep.lifetime.At(time), 1e-4f);
            swing.visible = swing.sweep.FindLanes(time, swing.stop, swing.lifetime, swing.lanes);
        }

        /// <summary>Puts each vertex in the world where the character stood at its birth. The unborn go along.</summary>
        void Pin(Swing swing, float time, float[] matrix)
        {
            float[] points = swing.sweep.points;
            for (int vertex = 0; vertex < swing.sweep.births.Length; vertex++)
            {
                float born = swing.sweep.births[vertex];
                if (born <= Math.Min(swing.time, time)) continue;
                float share = born < time && !float.IsInfinity(swing.time) ? (born - swing.time) / (time - swing.time) : 1;
                for (int axis = 0; axis < 3; axis++)
                {
                    swing.pinned[3 * vertex + axis] = InWorld(matrixBefore, points, vertex, axis) * (1 - share) + InWorld(matrix, points, vertex, axis) * share;
                }
            }
        }

        /// <summary>One coordinate of a vertex, after a matrix of three rows of four.</summary>
        static float InWorld(float[] matrix, float[] points, int vertex, int axis)
        {
            int row = 4 * axis, at = 3 * vertex;
            return matrix[row] * points[at] + matrix[row + 1] * points[at + 1] + matrix[row + 2] * points[at + 2] + matrix[row + 3];
        }

        static string Listed(IEnumerable<string> names) => string.Join(", ", names.Distinct().Select(name => $"'{name}'"));

        void Say(string problem)
        {
            if (said.Add(problem)) complain(problem);
        }
    }
}
