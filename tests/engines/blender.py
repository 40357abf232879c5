"""Play the engine suite's jobs in Blender. See suite.mjs.

    blender --background --python blender.py -- JOBS.json RESULTS.json
"""

import base64
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Vector


def from_gltf(point: list[float]) -> Vector:
    return Vector((point[0], -point[2], point[1]))


def add_tracks() -> None:
    """The FBX importer only names an action OBJECT|TAKE. Make it a track, as the glTF one does."""
    for action in bpy.data.actions:
        owner, take = action.name.split("|")[:2]
        track = bpy.data.objects[owner].animation_data_create().nla_tracks.new()
        track.name = take
        track.strips.new(take, 0, action)
        track.mute = True


def open_scene(job: dict[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_set(0)  # The importer leaves the first clip posed at the current frame.
    if job["file"].endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=job["file"], anim_offset=0)
        add_tracks()
    else:
        bpy.ops.import_scene.gltf(filepath=job["file"])
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.world = bpy.data.worlds.new("light")
    scene.world.color = (1, 1, 1)
    scene.world.cycles_visibility.camera = False
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = job["side"]
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples = 8
    scene.cycles.filter_width = 1
    scene.cycles.use_denoising = False


def pose(clip: str, time: float) -> None:
    """The importer makes a clip an NLA track of that name, on each thing that it moves."""
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        if data := owner.animation_data:
            tracks = [track for track in data.nla_tracks if track.name == clip]
            data.action = tracks[0].strips[0].action if tracks else None
    fraction, frame = math.modf(time * bpy.context.scene.render.fps)
    bpy.context.scene.frame_set(int(frame), subframe=fraction)


def meshes() -> dict[str, Any]:
    """By name, without the suffix that Blender adds when an armature has that name too."""
    return {item.name.split(".")[0]: item for item in bpy.data.objects if item.type == "MESH"}


def world_vertices(name: str) -> list[float]:
    item = meshes()[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = [item.matrix_world @ vertex.co for vertex in item.data.vertices]
    return [number for x, y, z in points for number in (x, z, -y)]


def render(view: dict[str, Any], file: str) -> str:
    camera = bpy.context.scene.camera
    camera.location = from_gltf(view["eye"])
    camera.rotation_euler = (
        (from_gltf(view["target"]) - camera.location).to_track_quat("-Z", "Y").to_euler()
    )
    camera.data.angle = math.radians(view["degrees"])
    camera.data.clip_start, camera.data.clip_end = view["near"], view["far"]
    bpy.context.scene.render.filepath = file
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(file)
    rows = numpy.array(image.pixels[:]).reshape(image.size[1], -1)[::-1]
    return base64.b64encode((rows * 255).round().astype(numpy.uint8).tobytes()).decode()


def play(job: dict[str, Any], picture: str) -> list[dict[str, Any]]:
    open_scene(job)
    results = []
    for shot in job["shots"]:
        pose(shot["clip"], shot["time"])
        for name, item in meshes().items():
            item.hide_render = not shot["character"] and name not in job["effects"]
        vertices = {name: world_vertices(name) for name in job["effects"]}
        results.append({"vertices": vertices, "pixels": render(shot["view"], picture)})
    return results


def main(jobs: str, results: str) -> None:
    setattr(numpy, "bool", bool)  # Blender 3.4's glTF add-on predates numpy 1.24.
    played = [play(job, f"{results}.png") for job in json.loads(Path(jobs).read_text())]
    Path(results).write_text(json.dumps(played))


main(*sys.argv[sys.argv.index("--") + 1:])
