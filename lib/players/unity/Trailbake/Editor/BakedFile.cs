using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;
using System.Xml.Linq;

namespace Trailbake
{
    /// <summary>What trailbake recorded of one effect.</summary>
    public class Effect
    {
        public readonly string name, alpha;
        public readonly bool isLit, isTiled;
        public readonly float glow;
        /// <summary>Of a static trail, with no vertices yet.</summary>
        public readonly List<Sweep> sweeps = new List<Sweep>();

        public Effect(byte[] json)
        {
            XElement top = XElement.Load(JsonReaderWriterFactory.CreateJsonReader(json, XmlDictionaryReaderQuotas.Max));
            XElement options = top.Element("options");
            name = (string)top.Element("name");
            alpha = (string)options.Element("alpha");
            isLit = (string)top.Element("kind") == "rope" && options.Element("unlit") == null && options.Element("look") == null;
            isTiled = (string)options.Element("uv") == "repeat";
            glow = (float?)options.Element("glow") ?? 0;
            if ((string)top.Element("kind") != "trail" || (string)top.Element("playback") != "static") return;
            foreach (XElement entry in top.Element("clips")?.Elements() ?? new[] { top })
            {
                sweeps.Add(ReadSweep(entry, entry.Element("options") ?? options));
            }
        }

        Sweep ReadSweep(XElement entry, XElement options)
        {
            var sweep = new Sweep
            {
                clip = (string)entry.Element("clip"),
                weapon = (string)entry.Element("weapon") ?? "",
                node = (string)entry.Element("node") ?? name,
                crescent = (bool?)entry.Element("crescent") ?? false,
                tiled = isTiled,
                pivot = (float?)options.Element("pivot") ?? (options.Element("width") != null ? 0.5f : 1),
            };
            XElement lifetime = options.Element("lifetime");
            if (!lifetime.HasElements) sweep.lifetime.Add(0, (float)lifetime);
            foreach (XElement key in lifetime.Elements()) sweep.lifetime.Add((float)key.Elements().First(), (float)key.Elements().Last());
            return sweep;
        }
    }

    /// <summary>Reads our parts of a binary FBX file, which Unity has not imported yet. It needs nothing of Unity.</summary>
    public static class BakedFile
    {
        /// <summary>Each has a user property whose five values are strings, of which the last is JSON.</summary>
        public static List<Effect> Effects(byte[] fbx)
        {
            var effects = new List<Effect>();
            for (int at = 0; (at = After(fbx, "trailbake_metadata", at)) >= 0;)
            {
                for (int skipped = 0; skipped < 3; skipped++) at += 5 + BitConverter.ToInt32(fbx, at + 1);
                effects.Add(new Effect(Value(fbx, at)));
            }
            return effects;
        }

        /// <summary>The PNG or JPEG of one of our materials, or null.</summary>
        public static byte[] Texture(byte[] fbx, string material)
        {
            int at = Math.Max(After(fbx, material + ".png", 0), After(fbx, material + ".jpg", 0));
            return at < 0 ? null : Value(fbx, After(fbx, "Content", at));
        }

        /// <summary>A string or a blob: a letter, a length and the bytes.</summary>
        static byte[] Value(byte[] fbx, int at)
        {
            var bytes = new byte[BitConverter.ToInt32(fbx, at + 1)];
            Array.Copy(fbx, at + 5, bytes, 0, bytes.Length);
            return bytes;
        }

        static int After(byte[] fbx, string text, int from)
        {
            byte[] wanted = Encoding.UTF8.GetBytes(text);
            for (int at = from; (at = Array.IndexOf(fbx, wanted[0], at)) >= 0 && at + wanted.Length <= fbx.Length; at++)
            {
                int same = 1;
                while (same < wanted.Length && fbx[at + same] == wanted[same]) same++;
                if (same == wanted.Length) return at + same;
            }
            return -1;
        }
    }
}
