using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Trailbake
{
    /// <summary>Draws the trail of whichever clip the Animator beside it is playing.</summary>
    [RequireComponent(typeof(Animator))]
    public class TrailPlayer : MonoBehaviour
    {
        [Tooltip("A model that was baked with --playback static.")]
        public GameObject baked;
        [Tooltip("The weapon's file name, without its extension. Empty takes the first.")]
        [SerializeField] string weapon = "";
        [Tooltip("How long the trail stays, in seconds. 0 takes the file's.")]
        public float lifetime;
        [Range(0, 4)] public float fade;
        [Range(0, 1)] public float dissolve;
        public float scroll;
        [Tooltip("Each part stays where it was drawn when the character moves on.")]
        public bool stayInWorld;

        readonly List<Playhead> heads = new List<Playhead>();
        readonly List<AnimatorClipInfo> clips = new List<AnimatorClipInfo>();
        readonly List<Mesh> pinned = new List<Mesh>();
        readonly List<Vector3> points = new List<Vector3>();
        readonly float[] matrix = new float[12];
        Animator animator;
        TrailPack pack;
        Swings swings;
        MaterialPropertyBlock block;

        /// <summary>Trails that start from now on are those of this weapon. With null there are none.</summary>
        public void SetWeapon(string name)
        {
            weapon = name;
            if (swings != null) swings.SetWeapon(name);
        }

        void Start()
        {
            animator = GetComponent<Animator>();
            block = new MaterialPropertyBlock();
            pack = baked ? baked.GetComponent<TrailPack>() : null;
            RuntimeAnimatorController controller = animator.runtimeAnimatorController;
            swings = new Swings(pack ? pack.sweeps : new List<Sweep>(),
                controller ? controller.animationClips.Select(clip => clip.name).ToList() : null,
                problem => Debug.LogError($"{name}: {problem}", this));
            swings.SetWeapon(weapon);
        }

        void LateUpdate()
        {
            heads.Clear();
            for (int layer = 0; layer < animator.layerCount; layer++)
            {
                if (layer == 0 || animator.GetLayerWeight(layer) >= 0.5f) AddPlayhead(layer);
            }
            Matrix4x4 toWorld = transform.localToWorldMatrix;
            for (int cell = 0; cell < 12; cell++) matrix[cell] = toWorld[cell / 4, cell % 4];
            swings.lifetime = lifetime;
            swings.stayInWorld = stayInWorld;
            bool isScaled = animator.updateMode != AnimatorUpdateMode.UnscaledTime;
            swings.Update(heads, (isScaled ? Time.deltaTime : Time.unscaledDeltaTime) * animator.speed, matrix);
            for (int index = 0; index < swings.all.Count; index++)
            {
                if (swings.all[index].visible) Draw(swings.all[index], index, toWorld);
            }
        }

        void OnDestroy()
        {
            foreach (Mesh mesh in pinned) Destroy(mesh);
        }

        /// <summary>The heaviest clip of the layer's state, or of the state that it is fading to.</summary>
        void AddPlayhead(int layer)
        {
            bool fades = animator.IsInTransition(layer);
            AnimatorStateInfo state = fades ? animator.GetNextAnimatorStateInfo(layer) : animator.GetCurrentAnimatorStateInfo(layer);
            if (fades) animator.GetNextAnimatorClipInfo(layer, clips);
            else animator.GetCurrentAnimatorClipInfo(layer, clips);
            if (clips.Count == 0) return;
            AnimatorClipInfo heaviest = clips[0];
            foreach (AnimatorClipInfo each in clips) heaviest = each.weight > heaviest.weight ? each : heaviest;
            AnimationClip clip = heaviest.clip;
            float share = clip.isLooping ? Mathf.Repeat(state.normalizedTime, 1) : state.normalizedTime;
            heads.Add(new Playhead { clip = clip.name, time = share * clip.length, duration = clip.length, speed = state.speed * state.speedMultiplier });
        }

        void Draw(Swing swing, int index, Matrix4x4 toWorld)
        {
            Sweep sweep = swing.sweep;
            float[] lanes = swing.lanes;
            block.SetFloat("_Reveal", 1);
            block.SetFloat("_ClipTime", swing.time);
            block.SetFloat("_Stop", swing.stop);
            block.SetFloat("_Lifetime", swing.lifetime);
            block.SetFloat("_Fade", fade);
            block.SetFloat("_Dissolve", dissolve);
            block.SetFloat("_Scroll", scroll);
            block.SetFloat("_Tiled", sweep.tiled ? 1 : 0);
            block.SetFloat("_Crescent", sweep.crescent ? 1 : 0);
            block.SetFloat("_Pivot", sweep.pivot);
            block.SetVector("_Older", new Vector4(lanes[0], lanes[1], lanes[2], lanes[3]));
            block.SetVector("_Newer", new Vector4(lanes[4], lanes[5], lanes[6], lanes[7]));
            Mesh mesh = pack.meshes[pack.sweeps.IndexOf(sweep)];
            bool inWorld = swing.pinned != null;
            Graphics.DrawMesh(inWorld ? Pinned(mesh, swing.pinned, index) : mesh, inWorld ? Matrix4x4.identity : toWorld,
                pack.material, gameObject.layer, null, 0, block, ShadowCastingMode.Off, false);
        }

        Mesh Pinned(Mesh source, float[] places, int index)
        {
            while (pinned.Count <= index) pinned.Add(null);
            if (!pinned[index] || pinned[index].name != source.name)
            {
                if (pinned[index]) Destroy(pinned[index]);
                pinned[index] = Instantiate(source);
                pinned[index].name = source.name;
            }
            points.Clear();
            for (int at = 0; at < places.Length; at += 3) points.Add(new Vector3(places[at], places[at + 1], places[at + 2]));
            pinned[index].SetVertices(points);
            pinned[index].RecalculateBounds();
            return pinned[index];
        }
    }
}
