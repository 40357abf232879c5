using System;
using System.Collections.Generic;

namespace Trailbake
{
    /// <summary>Values with straight lines between them, which hold outside their keys.</summary>
    [Serializable]
    public class Curve
    {
        public List<float> keys = new List<float>();
        public List<float> values = new List<float>();

        public void Add(float key, float value)
        {
            keys.Add(key);
            values.Add(value);
        }

        public float At(float key)
        {
            int found = keys.BinarySearch(key);
            int next = found >= 0 ? found + 1 : ~found;
            if (next == 0) return values[0];
            if (next == keys.Count) return values[next - 1];
            return values[next - 1] + (values[next] - values[next - 1]) * (key - keys[next - 1]) / (keys[next] - keys[next - 1]);
        }
    }

    /// <summary>The trail of one clip and weapon. It needs nothing of Unity.</summary>
    [Serializable]
    public class Sweep
    {
        public string clip, weapon, node;
        public Curve lifetime = new Curve();
        public bool crescent, tiled;
        public float pivot;
        /// <summary>For each stroke, its u over its births.</summary>
        public List<Curve> strokes = new List<Curve>();
        /// <summary>One birth, and x, y and z, for each vertex.</summary>
        public float[] births, points;

        /// <summary>Along a crescent's stroke u falls from 1 to 0, and on its fins it is 2 lower.</summary>
        public void SetVertices(float[] places, float[] us, float[] times)
        {
            points = places;
            births = times;
            var rows = new SortedDictionary<float, float>();
            for (int at = 0; at < us.Length; at++)
            {
                if (us[at] > -0.5f) rows[times[at]] = us[at];
            }
            float last = 0;
            foreach (var row in rows)
            {
                if (strokes.Count == 0 || (crescent && row.Value > last + 0.5f)) strokes.Add(new Curve());
                strokes[strokes.Count - 1].Add(row.Key, row.Value);
                last = row.Value;
            }
        }

        /// <summary>Writes the last two strokes that have begun, as trailbake_crescent takes them. False if nothing shows.</summary>
        public bool FindLanes(float time, float stop, float life, float[] lanes)
        {
            int newest = strokes.Count - 1;
            while (newest >= 0 && strokes[newest].keys[0] >= Math.Min(time, stop)) newest--;
            for (int lane = 0; lane < 2 && newest >= 0; lane++)
            {
                Curve rows = strokes[Math.Max(newest - 1 + lane, 0)];
                float end = Math.Min(rows.keys[rows.keys.Count - 1], stop);
                lanes[4 * lane] = rows.At(Math.Min(time, end));
                lanes[4 * lane + 1] = rows.At(Math.Min(time, end) - life);
                lanes[4 * lane + 2] = rows.keys[0];
                lanes[4 * lane + 3] = end;
            }
            return newest >= 0 && time - life < lanes[7];
        }
    }
}
