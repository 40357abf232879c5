using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Trailbake
{
    /// <summary>Imports the FBX files that trailbake wrote, and leaves all others alone.</summary>
    class TrailImport : AssetPostprocessor
    {
        byte[] fbx;
        List<Effect> effects = new List<Effect>();

        void OnPreprocessModel()
        {
            if (!assetPath.ToLowerInvariant().EndsWith(".fbx")) return;
            fbx = File.ReadAllBytes(assetPath);
            effects = BakedFile.Effects(fbx);
            if (effects.Count == 0) return;
            var importer = (ModelImporter)assetImporter;
            importer.meshCompression = ModelImporterMeshCompression.Off;
            importer.animationCompression = ModelImporterAnimationCompression.Off;
            if (effects.All(effect => effect.sweeps.Count == 0)) return;
            // The second UV set holds the birth times.
            importer.generateSecondaryUV = false;
            importer.swapUVChannels = false;
            importer.isReadable = true;
            importer.preserveHierarchy = true;
        }

        /// <summary>A Humanoid clip keeps only the extra bones that its mask ticks.</summary>
        void OnPreprocessAnimation()
        {
            var importer = (ModelImporter)assetImporter;
            if (effects.Count == 0 || importer.animationType != ModelImporterAnimationType.Human) return;
            string[] paths = importer.transformPaths;
            ModelImporterClipAnimation[] clips = importer.clipAnimations.Length > 0 ? importer.clipAnimations : importer.defaultClipAnimations;
            foreach (ModelImporterClipAnimation clip in clips.Where(each => each.maskType != ClipAnimationMaskType.CopyFromOther))
            {
                var mask = new AvatarMask();
                clip.ConfigureMaskFromClip(ref mask);
                var unticked = new HashSet<string>(Enumerable.Range(0, mask.transformCount)
                    .Where(index => !mask.GetTransformActive(index)).Select(mask.GetTransformPath));
                mask.transformCount = paths.Length;
                for (int index = 0; index < paths.Length; index++)
                {
                    string path = paths[index];
                    mask.SetTransformPath(index, path);
                    mask.SetTransformActive(index, !unticked.Contains(path) || effects.Any(effect => path.Contains(effect.name + "_root")));
                }
                clip.maskType = ClipAnimationMaskType.CreateFromThisModel;
                clip.ConfigureClipFromMask(mask);
                Object.DestroyImmediate(mask);
            }
            importer.clipAnimations = clips;
        }

        void OnPostprocessModel(GameObject root)
        {
            ILookup<string, Renderer> renderers = root.GetComponentsInChildren<Renderer>(true).ToLookup(each => each.name);
            foreach (Effect effect in effects.Where(each => !each.isLit))
            {
                Renderer first = renderers[effect.sweeps.Count > 0 ? effect.sweeps[0].node : effect.name].FirstOrDefault();
                if (!first || !first.sharedMaterial) continue;
                Material material = MakeMaterial(effect, first.sharedMaterial);
                first.sharedMaterial = material;
                first.shadowCastingMode = ShadowCastingMode.Off;
                // Its bind pose is a point, so its bounds say nothing of where it plays.
                if (first is SkinnedMeshRenderer) ((SkinnedMeshRenderer)first).updateWhenOffscreen = true;
                if (effect.sweeps.Count == 0) continue;
                TrailPack pack = root.AddComponent<TrailPack>();
                pack.material = material;
                foreach (Sweep sweep in effect.sweeps)
                {
                    Renderer renderer = renderers[sweep.node].First();
                    Mesh mesh = renderer.GetComponent<MeshFilter>().sharedMesh;
                    renderer.sharedMaterial = material;
                    sweep.SetVertices(mesh.vertices.SelectMany(point => new[] { point.x, point.y, point.z }).ToArray(),
                        mesh.uv.Select(uv => uv.x).ToArray(), mesh.uv2.Select(uv => uv.x).ToArray());
                    pack.sweeps.Add(sweep);
                    pack.meshes.Add(mesh);
                }
            }
        }

        Material MakeMaterial(Effect effect, Material imported)
        {
            var material = new Material(Shader.Find("Trailbake/Trail")) { name = imported.name + "_unlit" };
            material.SetFloat("_Glow", effect.glow > 0 ? effect.glow : 1);
            material.SetFloat("_DstBlend", (float)(effect.alpha == "add" ? BlendMode.One : BlendMode.OneMinusSrcAlpha));
            material.SetFloat("_Masked", effect.alpha == "mask" ? 1 : 0);
            byte[] image = BakedFile.Texture(fbx, imported.name);
            if (image != null)
            {
                var texture = new Texture2D(2, 2) { name = imported.name };
                texture.LoadImage(image);
                texture.wrapModeU = effect.isTiled ? TextureWrapMode.Repeat : TextureWrapMode.Clamp;
                texture.wrapModeV = TextureWrapMode.Clamp;
                material.mainTexture = texture;
                context.AddObjectToAsset(effect.name + " texture", texture);
            }
            context.AddObjectToAsset(effect.name + " material", material);
            return material;
        }
    }
}
