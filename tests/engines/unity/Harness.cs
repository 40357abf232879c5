// Plays steps through the part of the Unity player that needs no Unity, with a stand-in for the
// Animator. Each line of input is a word and its values. unity.mjs writes them.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Trailbake;

static class Harness
{
    static float Number(string word) => float.Parse(word, CultureInfo.InvariantCulture);
    static float[] Numbers(string words) => words.Split(',').Select(Number).ToArray();
    static string List(IEnumerable<float> numbers) => "[" + string.Join(",", numbers.Select(each => each.ToString("R", CultureInfo.InvariantCulture))) + "]";

    static string Draw(Swing swing) => $"{{\"node\":\"{swing.sweep.node}\",\"lanes\":{List(swing.lanes)},\"pinned\":{(swing.pinned == null ? "null" : List(swing.pinned))},"
        + $"\"values\":{List(new[] { swing.time, swing.stop, swing.lifetime, swing.sweep.crescent ? 1 : 0, swing.sweep.pivot })}}}";

    static void Main()
    {
        Effect effect = null;
        Swings swings = null;
        var head = new Playhead();
        var matrix = new float[12];
        bool loops = false;
        float speed = 1;
        int said = 0;
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string[] words = line.Split('\t');
            switch (words[0])
            {
                case "open":
                    effect = BakedFile.Effects(File.ReadAllBytes(words[1])).Single();
                    swings = null;
                    matrix = new float[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 };
                    speed = 1;
                    said = 0;
                    break;
                case "texture":
                    Console.WriteLine($"\"{Convert.ToBase64String(BakedFile.Texture(File.ReadAllBytes(words[1]), words[2]))}\"");
                    break;
                case "mesh":
                    effect.sweeps.Single(sweep => sweep.node == words[1]).SetVertices(Numbers(words[2]), Numbers(words[3]), Numbers(words[4]));
                    break;
                case "start":
                    swings = new Swings(effect.sweeps, words[1].Split(','), _ => said++) { lifetime = Number(words[2]), stayInWorld = words[3] == "true" };
                    break;
                case "weapon": swings.SetWeapon(words[1]); break;
                case "play":
                    head = new Playhead { clip = words[1], duration = Number(words[2]), speed = 1 };
                    loops = words[3] == "true";
                    break;
                case "speed": speed = Number(words[1]); break;
                case "seek": head.time = Number(words[1]); break;
                case "frame":
                    head.time = loops ? (head.time + speed / 60) % head.duration : head.time + speed / 60;
                    for (int axis = 0; axis < 3; axis++) matrix[4 * axis + 3] += Numbers(words[1])[axis] / 60;
                    swings.Update(new List<Playhead> { head }, speed / 60, matrix);
                    break;
                default:
                    Console.WriteLine($"{{\"said\":{said},\"draws\":[{string.Join(",", swings.all.Where(swing => swing.visible).Select(Draw))}]}}");
                    break;
            }
        }
    }
}
