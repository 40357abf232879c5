using System.Collections.Generic;
using UnityEngine;

namespace Trailbake
{
    /// <summary>The static trails of a model. The import adds it to the model's root.</summary>
    [AddComponentMenu("")]
    public class TrailPack : MonoBehaviour
    {
        [HideInInspector] public List<Sweep> sweeps = new List<Sweep>();
        /// <summary>One for each sweep.</summary>
        [HideInInspector] public List<Mesh> meshes = new List<Mesh>();
        public Material material;
    }
}
