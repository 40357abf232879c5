"""What a Blender user would write instead: sample a blade at 120 Hz, and export a GLB per clip.

    blender --background --python trail_in_blender.py -- BONE BASE_Y TIP_Y CLIP|* FOLDER FILE
"""

import sys
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

RATE = 120


def sweep(armature: bpy.types.Object, bone: str, heights: list[float]) -> bpy.types.Mesh:
    """The strip that the blade draws in the armature's current action."""
    first, last = (round(frame) for frame in armature.animation_data.action.frame_range)
    points = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        matrix = armature.matrix_world @ armature.pose.bones[bone].matrix
        points += [matrix @ Vector((0, height, 0)) for height in heights]
    quads = [(row, row + 1, row + 3, row + 2) for row in range(0, len(points) - 2, 2)]
    mesh = bpy.data.meshes.new("trail")
    mesh.from_pydata(points, [], quads)
    for loop, corner in zip(mesh.loops, mesh.uv_layers.new().data):
        corner.uv = (1 - loop.vertex_index // 2 / len(quads), loop.vertex_index % 2)
    return mesh


def main(bone: str, base: str, tip: str, clip: str, folder: str, file: str) -> None:
    setattr(numpy, "bool", bool)  # Blender 3.4's glTF add-on predates numpy 1.24.
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = RATE
    bpy.ops.import_scene.gltf(filepath=file, bone_heuristic="BLENDER")
    armature = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    # Without the meshes, a change of frame skins nothing.
    for item in list(bpy.data.objects):
        if item.type == "MESH":
            bpy.data.objects.remove(item)
    trail = bpy.data.objects.new("trail", bpy.data.meshes.new("trail"))
    bpy.context.collection.objects.link(trail)
    bpy.ops.object.select_all(action="DESELECT")
    trail.select_set(True)

    Path(folder).mkdir(parents=True, exist_ok=True)
    for track in armature.animation_data.nla_tracks:
        action = track.strips[0].action
        if clip not in ("*", track.name) or not action.fcurves[0].range().y:
            continue
        armature.animation_data.action = action
        trail.data = sweep(armature, bone, [float(base), float(tip)])
        bpy.ops.export_scene.gltf(
            filepath=str(Path(folder, track.name)), use_selection=True, export_animations=False
        )


main(*sys.argv[sys.argv.index("--") + 1:])
