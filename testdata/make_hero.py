"""Generate hero.glb and hero.fbx, the animated test character, next to this script.

    blender --background --factory-startup --python-exit-code 1 --python testdata/make_hero.py

Written for Blender 3.4. Coordinates are Blender's, in metres: +Z is up, the hero faces -Y
(glTF +Z) and +X is the hero's left. Angles are in degrees.
"""

import datetime
import functools
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

import bmesh
import bpy
import numpy
from io_scene_fbx import export_fbx_bin, fbx_utils
from mathutils import Matrix, Quaternion, Vector

FRAMES_PER_SECOND = 30
LEFT = Vector((1, 0, 0))
FORWARD = Vector((0, -1, 0))
UP = Vector((0, 0, 1))
SIDES = {"l": 1, "r": -1}
ANKLE_HEIGHT = 0.09
TOE_LENGTH = 0.17
HEEL_LENGTH = 0.07
SASH_LINKS = 5
BLADE_START = 0.15
BLADE_TIP = 1.1

# Linear colours, light enough to read against a dark background.
COLOURS = {
    "Tunic": (0.03, 0.25, 0.36),
    "Trousers": (0.09, 0.11, 0.19),
    "Leather": (0.26, 0.11, 0.045),
    "Skin": (0.80, 0.48, 0.31),
    "Steel": (0.62, 0.68, 0.76),
    "Gold": (0.85, 0.52, 0.10),
    "Crimson": (0.68, 0.04, 0.04),
    "Eyes": (0.01, 0.01, 0.02),
}


# Skeleton

@dataclass
class Bone:
    parent: str | None
    head: Vector
    tail: Vector


def make_skeleton() -> dict[str, Bone]:
    """Return the rest pose, parents before children."""
    bones: dict[str, Bone] = {}

    def chain(parent: str | None, names: list[str], *joints: Sequence[float]) -> None:
        for name, head, tail in zip(names, joints, joints[1:]):
            bones[name] = Bone(parent, Vector(head), Vector(tail))
            parent = name

    # An upright root bone has the identity rotation in glTF, which keeps root motion legible.
    chain(None, ["root"], (0, 0, 0), (0, 0, 0.2))
    # The hips sit just off the root's axis. On it, Blender's FBX importer would connect the two
    # bones and so ignore the hips' translation.
    chain("root", ["hips", "spine", "chest", "head"], (0, 0.005, 0.96),
          *[(0, 0, height) for height in (1.07, 1.24, 1.51, 1.8)])
    for side, sign in SIDES.items():
        chain("chest", [f"upperarm.{side}", f"forearm.{side}", f"hand.{side}"],
              (sign * 0.22, 0, 1.43), (sign * 0.29, 0.03, 1.15),
              (sign * 0.33, -0.03, 0.90), (sign * 0.34, -0.05, 0.80))
        chain("hips", [f"thigh.{side}", f"shin.{side}", f"foot.{side}"],
              (sign * 0.1, 0, 0.93), (sign * 0.1, -0.03, 0.51),
              (sign * 0.1, 0, ANKLE_HEIGHT), (sign * 0.1, -TOE_LENGTH, 0.02))
    chain("hand.r", ["weapon.r"], (-0.335, -0.04, 0.85), (-0.335, -0.21, 0.745))
    chain("hips", [f"sash.{link + 1}" for link in range(SASH_LINKS)],
          *[(0, 0.14 + 0.025 * link, 1.03 - 0.15 * link) for link in range(SASH_LINKS + 1)])
    return bones


SKELETON = make_skeleton()


def add_object(name: str, data: Any) -> Any:
    result = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(result)
    return result


def make_armature() -> Any:
    armature = add_object("Hero", bpy.data.armatures.new("Hero"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in SKELETON.items():
        edit_bone = armature.data.edit_bones.new(name)
        edit_bone.head, edit_bone.tail = bone.head, bone.tail
        if bone.parent:
            edit_bone.parent = armature.data.edit_bones[bone.parent]
        if name == "weapon.r":
            # The cutting edges (bone X) face the knuckles, and the flats (bone Z) the sides.
            edit_bone.align_roll(LEFT)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


# Meshes

@dataclass
class Ring:
    """A horizontal cross-section, bound in equal parts to the space-separated bones."""
    centre: Sequence[float]
    half_width: float
    half_depth: float
    bones: str = ""


class MeshBuilder:
    def __init__(self) -> None:
        self.mesh = bmesh.new()
        self.weights = self.mesh.verts.layers.deform.new()
        self.colours: list[str] = []

    def ring_vertices(self, ring: Ring, corners: int) -> list[Any]:
        vertices = []
        bones = ring.bones.split()
        for corner in range(corners if ring.half_width else 1):
            angle = math.tau * corner / corners
            offset = (ring.half_width * math.cos(angle), ring.half_depth * math.sin(angle), 0)
            vertex = self.mesh.verts.new(Vector(ring.centre) + Vector(offset))
            for bone in bones:
                vertex[self.weights][list(SKELETON).index(bone)] = 1 / len(bones)
            vertices.append(vertex)
        return vertices

    def loft(self, colour: str, rings: list[Ring], corners: int = 8) -> None:
        """Add a closed solid through the rings. A ring of zero width is a point."""
        if colour not in self.colours:
            self.colours.append(colour)
        loops = [self.ring_vertices(ring, corners) for ring in rings]
        faces = [loop for loop in (loops[0], loops[-1]) if len(loop) > 1]
        for first, second in zip(loops, loops[1:]):
            for corner in range(corners):
                face = [first[index % len(first)] for index in (corner, corner + 1)]
                face += [second[index % len(second)] for index in (corner + 1, corner)]
                faces.append(list(dict.fromkeys(face)))
        for face in faces:
            self.mesh.faces.new(face).material_index = self.colours.index(colour)

    def stack(self, colour: str, bones: str, position: tuple[float, float],
              *sections: tuple[float, float, float], corners: int = 8) -> None:
        """Add an upright rigid solid from (height, half width, half depth) sections."""
        self.loft(colour, [Ring((*position, height), width, depth, bones)
                           for height, width, depth in sections], corners)

    def finish(self, name: str) -> Any:
        bmesh.ops.recalc_face_normals(self.mesh, faces=self.mesh.faces)
        data = bpy.data.meshes.new(name)
        self.mesh.to_mesh(data)
        for colour in self.colours:
            data.materials.append(bpy.data.materials[colour])
        return add_object(name, data)


def make_materials() -> None:
    for name, colour in COLOURS.items():
        material = bpy.data.materials.new(name)
        material.diffuse_color = (*colour, 1)
        material.roughness = 0.4 if name in ("Steel", "Gold") else 0.85


def ring_along(bone: str, fraction: float, radius: float, also: str = "") -> Ring:
    centre = SKELETON[bone].head.lerp(SKELETON[bone].tail, fraction)
    return Ring(centre, radius, radius, f"{bone} {also}")


def add_torso(builder: MeshBuilder) -> None:
    builder.loft("Tunic", [
        Ring((0, 0, 0.85), 0.215, 0.15, "hips"), Ring((0, 0, 1.03), 0.155, 0.115, "hips"),
        Ring((0, 0, 1.14), 0.16, 0.115, "spine"), Ring((0, 0, 1.26), 0.18, 0.125, "chest")])
    builder.stack("Steel", "chest", (0, -0.005), (1.21, 0.18, 0.13), (1.35, 0.215, 0.155),
                  (1.45, 0.21, 0.12), (1.5, 0.1, 0.08))
    builder.stack("Crimson", "chest", (0, 0), (1.47, 0.12, 0.12), (1.54, 0.09, 0.095))
    builder.stack("Leather", "hips", (0, 0), (0.99, 0.18, 0.135), (1.07, 0.168, 0.127))
    builder.stack("Gold", "hips", (0, -0.128), (0.985, 0.045, 0.02), (1.075, 0.045, 0.02))


def add_head(builder: MeshBuilder) -> None:
    builder.stack("Skin", "head", (0, -0.01), (1.52, 0.055, 0.07), (1.58, 0.095, 0.105),
                  (1.69, 0.105, 0.11))
    builder.stack("Steel", "head", (0, 0), (1.68, 0.12, 0.13), (1.75, 0.1, 0.11),
                  (1.79, 0.055, 0.06), (1.8, 0, 0))
    builder.stack("Steel", "head", (0, 0.045), (1.56, 0.135, 0.11), (1.68, 0.118, 0.088))
    builder.stack("Gold", "head", (0, 0), (1.67, 0.127, 0.137), (1.695, 0.125, 0.135))
    builder.stack("Gold", "head", (0, -0.125), (1.6, 0.01, 0.01), (1.68, 0.018, 0.014), corners=4)
    builder.stack("Crimson", "head", (0, 0.04), (1.74, 0.02, 0.11), (1.82, 0.028, 0.15),
                  (1.87, 0.012, 0.08))
    for sign in SIDES.values():
        builder.stack("Eyes", "head", (sign * 0.045, -0.098), (1.625, 0.015, 0.008),
                      (1.655, 0.015, 0.008), corners=4)


def add_limbs(builder: MeshBuilder, side: str) -> None:
    upperarm, forearm, hand, thigh, shin, foot = (
        f"{part}.{side}" for part in ("upperarm", "forearm", "hand", "thigh", "shin", "foot"))
    builder.loft("Steel", [ring_along(upperarm, fraction, radius) for fraction, radius in
                           ((-0.27, 0.035), (-0.1, 0.088), (0.25, 0.1))])
    builder.loft("Tunic", [ring_along(upperarm, 0, 0.065), ring_along(upperarm, 0.8, 0.058),
                           ring_along(forearm, 0, 0.058, upperarm), ring_along(forearm, 0.4, 0.05)])
    builder.loft("Leather", [ring_along(forearm, 0.35, 0.066), ring_along(forearm, 1, 0.042)])
    builder.loft("Skin", [ring_along(hand, fraction, radius) for fraction, radius in
                          ((-0.15, 0.03), (0.25, 0.053), (0.75, 0.053), (1.05, 0.03))])
    builder.loft("Trousers", [ring_along(thigh, -0.05, 0.075, "hips"),
                              ring_along(thigh, 0.3, 0.098), ring_along(thigh, 0.85, 0.076),
                              ring_along(shin, 0, 0.074, thigh), ring_along(shin, 0.3, 0.062)])
    builder.loft("Gold", [ring_along(shin, 0.2, 0.086), ring_along(shin, 0.28, 0.083)])
    builder.loft("Leather", [ring_along(shin, 0.28, 0.078), ring_along(shin, 0.85, 0.054),
                             ring_along(foot, 0, 0.056, shin)])
    across = SKELETON[foot].head.x
    builder.loft("Leather", [Ring((across, -0.05, 0), 0.068, 0.125, foot),
                             Ring((across, -0.05, 0.05), 0.068, 0.125, foot),
                             Ring((across, -0.005, 0.125), 0.052, 0.06, foot)])


def add_sash(builder: MeshBuilder) -> None:
    builder.stack("Crimson", "hips", (0, 0.135), (0.98, 0.03, 0.02), (1.03, 0.06, 0.04),
                  (1.08, 0.03, 0.02))
    names = [f"sash.{link + 1}" for link in range(SASH_LINKS)]
    rings = [Ring(SKELETON[name].head, 0.04 + 0.011 * link, 0.01, f"{name} {SKELETON[name].parent}")
             for link, name in enumerate(names)]
    builder.loft("Crimson", [*rings, Ring(SKELETON[names[-1]].tail, 0, 0, names[-1])], corners=4)


def make_body(armature: Any) -> None:
    builder = MeshBuilder()
    add_torso(builder)
    add_head(builder)
    add_sash(builder)
    for side in SIDES:
        add_limbs(builder, side)
    # Left unparented because glTF validators warn about skinned meshes that have a parent.
    body = builder.finish("Body")
    for name in SKELETON:
        body.vertex_groups.new(name=name)
    body.modifiers.new("Skin", "ARMATURE").object = armature


def make_sword(armature: Any) -> None:
    builder = MeshBuilder()
    builder.stack("Gold", "", (0, 0), (-0.16, 0, 0), (-0.13, 0.034, 0.034), (-0.09, 0.015, 0.015))
    builder.stack("Leather", "", (0, 0), (-0.1, 0.017, 0.017), (0.11, 0.02, 0.02))
    builder.stack("Gold", "", (0, 0), (0.1, 0.04, 0.022), (0.125, 0.14, 0.028),
                  (0.145, 0.15, 0.028), (BLADE_START, 0.05, 0.018), corners=4)
    builder.stack("Steel", "", (0, 0), (BLADE_START, 0.045, 0.011), (0.96, 0.036, 0.008),
                  (BLADE_TIP, 0, 0), corners=4)
    sword = builder.finish("Sword")
    sword.parent, sword.parent_type, sword.parent_bone = armature, "BONE", "weapon.r"
    # Blender attaches children to a bone's tail, and the blade was modelled along +Z.
    sword.location.y = -armature.data.bones["weapon.r"].length
    sword.rotation_euler.x = math.radians(-90)


# Posing

def turn(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Quaternion:
    """Positive yaw turns left, positive pitch leans forward and positive roll leans right."""
    return (Quaternion(UP, math.radians(yaw)) @ Quaternion(LEFT, math.radians(pitch))
            @ Quaternion(FORWARD, math.radians(roll)))


def orientation(along: Vector, normal: Vector) -> Quaternion:
    """Return the rotation that takes +Y to `along`, and +Z as close as it can to `normal`."""
    along = along.normalized()
    across = along.cross(normal).normalized()
    return Matrix((across, along, across.cross(along))).transposed().to_quaternion()


def smooth(fraction: float) -> float:
    fraction = min(max(fraction, 0), 1)
    return fraction * fraction * (3 - 2 * fraction)


def eased(keys: dict[int, float], frame: float) -> float:
    """Interpolate between keys, coming to rest at each."""
    frames = sorted(keys)
    return keys[frames[0]] + sum((keys[end] - keys[start]) * smooth((frame - start) / (end - start))
                                 for start, end in zip(frames, frames[1:]))


class Pose:
    """Bone rotations away from rest, all in armature space. Unset bones follow their parent."""

    def __init__(self, hips_offset: Sequence[float], travel: float = 0) -> None:
        self.hips_offset = Vector(hips_offset)
        self.travel = travel
        self.rotations = {"root": Quaternion()}

    def rotation(self, name: str) -> Quaternion:
        while name not in self.rotations:
            name = SKELETON[name].parent or "root"
        return self.rotations[name]

    def position(self, name: str) -> Vector:
        """Return the position of a bone's head relative to the root."""
        bone = SKELETON[name]
        if bone.parent is None:
            return bone.head
        if name == "hips":
            return bone.head + self.hips_offset
        offset = bone.head - SKELETON[bone.parent].head
        return self.position(bone.parent) + self.rotation(bone.parent) @ offset

    def set_torso(self, hips_yaw: float, chest_yaw: float, head_yaw: float, lean: float) -> None:
        self.rotations["hips"] = turn(hips_yaw, lean * 0.3)
        self.rotations["spine"] = turn((hips_yaw + chest_yaw) / 2, lean * 0.7)
        self.rotations["chest"] = turn(chest_yaw, lean)
        self.rotations["head"] = turn(head_yaw, lean * 0.3)

    def reach(self, upper: str, lower: str, target: Vector, bend_towards: Vector) -> None:
        """Solve two-bone inverse kinematics, stopping short of a target that is out of reach."""
        first, second = (SKELETON[name].tail - SKELETON[name].head for name in (upper, lower))
        offset = target - self.position(upper)
        direction = offset.normalized()
        distance = min(offset.length, 0.998 * (first.length + second.length))
        along = (first.length_squared - second.length_squared + distance ** 2) / (2 * distance)
        hinge = bend_towards.cross(direction).normalized()
        joint = (direction * along
                 + direction.cross(hinge) * math.sqrt(first.length_squared - along ** 2))
        for name, rest, posed in ((upper, first, joint),
                                  (lower, second, direction * distance - joint)):
            self.rotations[name] = (orientation(posed, hinge)
                                    @ orientation(rest, first.cross(second)).inverted())

    def set_leg(self, side: str, ankle: Sequence[float], yaw: float, pitch: float = 0) -> None:
        self.reach(f"thigh.{side}", f"shin.{side}", Vector(ankle), turn(yaw) @ FORWARD)
        self.rotations[f"foot.{side}"] = turn(yaw, pitch)

    def set_arm(self, side: str, wrist: Sequence[float]) -> None:
        """Place the wrist relative to the shoulder, in the chest's frame."""
        chest = self.rotation("chest")
        target = self.position(f"upperarm.{side}") + chest @ Vector(wrist)
        elbow = chest @ Vector((SIDES[side] * 0.4, 0.6, -0.7))
        self.reach(f"upperarm.{side}", f"forearm.{side}", target, elbow)

    def aim_sword(self, blade: Vector, flat: Vector) -> None:
        weapon = SKELETON["weapon.r"]
        rest = orientation(weapon.tail - weapon.head, LEFT)
        self.rotations["hand.r"] = orientation(blade, flat) @ rest.inverted()


# Clips: each is a function from the phase (0 to 1) to a pose.

# Degrees round the plane of the cut, from straight ahead. The strike is keyed on every frame.
SLASH_ANGLES = {0: 15.0, 10: 122, 11: 114, 12: 82, 13: 36, 14: -12, 15: -56, 16: -84, 17: -94,
                18: -97, 30: 15}


def slash(phase: float) -> Pose:
    frame = phase % 1 * 30
    angle = eased(SLASH_ANGLES, frame)
    lunge = eased({0: 0, 9: -0.5, 16: 1, 19: 1, 30: 0}, frame)
    # The body starts to turn before the arm does, as in a real cut.
    twist = eased({0: 0, 9: -50, 17: 62, 19: 62, 30: 0}, frame)
    extension = eased({0: 0.4, 9: 0.42, 13: 0.53, 18: 0.53, 30: 0.4}, frame)
    pose = Pose((0, -0.1 * lunge, -0.1 - 0.05 * lunge))
    pose.set_torso(twist * 0.45, twist, twist * 0.25, 6 + 10 * lunge)
    pose.set_leg("r", (-0.2, -0.3, ANKLE_HEIGHT), -5)
    pose.set_leg("l", (0.2, 0.24, ANKLE_HEIGHT), 35)
    pose.set_arm("l", (0.2, -0.14 + 0.3 * lunge, -0.33))
    plane = turn(roll=-33)
    arm = plane @ turn(-angle * 0.8 + 10) @ FORWARD * extension - UP * 0.04
    pose.set_arm("r", pose.rotation("chest").inverted() @ arm)
    pose.aim_sword(plane @ turn(-angle) @ FORWARD, plane @ UP)
    return pose


def spin(phase: float) -> Pose:
    yaw = 360 * phase
    facing = turn(yaw)
    wave = math.sin(2 * math.tau * phase)
    pose = Pose(facing @ Vector((-0.04, 0, -0.03 + 0.012 * wave)))
    pose.set_torso(yaw, yaw + 10, yaw + 25, 5)
    # A pirouette: the left toe stays on the axis, so nothing slides.
    pose.set_leg("l", facing @ (turn(pitch=25) @ Vector((0, TOE_LENGTH, ANKLE_HEIGHT))), yaw, 25)
    pose.set_leg("r", facing @ Vector((-0.24, 0.2, 0.36)), yaw - 30, 50)
    pose.set_arm("l", (0.42, -0.1, -0.14 - 0.05 * wave))
    pose.set_arm("r", (-0.49, -0.14, -0.08 + 0.06 * wave))
    sword = turn(yaw - 75, 2 - 9 * wave)
    pose.aim_sword(sword @ FORWARD, sword @ UP)
    return pose


@dataclass
class Gait:
    stride: float  # Metres per cycle.
    contact: float  # The part of the cycle that a foot spends on the ground.
    left_strike: float  # The phase at which the left heel lands.
    foot_lift: float
    crouch: float
    bounce: float  # Positive rises over the planted foot, and negative sinks onto it.
    lean: float
    arm_swing: float
    arm_drop: float

    def step(self, pose: Pose, side: str, phase: float) -> None:
        """Pose a leg, where phase 0 is its heel strike."""
        swing = max(0, (phase - self.contact) / (1 - self.contact))
        # Taking the root's travel away holds a planted foot still in the world.
        ahead = self.stride * (0.45 * self.contact + smooth(swing) - phase)
        pitch = (-14 * (1 - smooth(phase / (0.25 * self.contact)))
                 + 35 * smooth(2.5 * phase / self.contact - 1.5) - 49 * smooth(swing))
        # Rolling about the heel or the toe keeps the sole out of the ground.
        pivot = FORWARD * (TOE_LENGTH if pitch > 0 else -HEEL_LENGTH)
        ankle = pivot + turn(pitch=pitch) @ (UP * ANKLE_HEIGHT - pivot)
        ankle += Vector((SIDES[side] * 0.1, -ahead, self.foot_lift * math.sin(math.pi * swing)))
        pose.set_leg(side, ankle, 0, pitch)

    def __call__(self, phase: float) -> Pose:
        left_phase = (phase - self.left_strike) % 1
        swing = math.cos(math.tau * left_phase)
        stance = math.tau * (left_phase - self.contact / 2)
        height = self.bounce * math.cos(2 * stance) - self.crouch
        pose = Pose((0.015 * math.cos(stance), 0, height), self.stride * phase)
        pose.set_torso(-7 * swing, 8 * swing, 0, self.lean)
        self.step(pose, "l", left_phase)
        self.step(pose, "r", (left_phase + 0.5) % 1)
        pose.set_arm("l", (0.09, -0.08 + self.arm_swing * swing, -self.arm_drop))
        pose.set_arm("r", (-0.12, -0.1 - 0.7 * self.arm_swing * swing, -self.arm_drop))
        sword = turn(-14, -self.lean - 10 - 10 * swing)
        pose.aim_sword(sword @ FORWARD, sword @ LEFT)
        return pose


@dataclass
class Clip:
    frames: int
    body: Callable[[float], Pose]
    sash_lift: float
    sash_flutter: float
    sash_trail: float = 0

    def pose(self, phase: float) -> Pose:
        """Add the sash to the body. It is a formula, not a simulation, so loops close exactly."""
        pose = self.body(phase)
        for link in range(SASH_LINKS):
            # Each link follows where the hips were a little earlier than the link above does.
            earlier = phase - 0.035 * (link + 1)
            wave = math.tau * (phase - 0.13 * link)
            flutter = self.sash_flutter * (0.5 + 0.2 * link)
            lift = self.sash_lift * (0.7 + 0.1 * link) + 0.6 * flutter * math.sin(2 * wave)
            pose.rotations[f"sash.{link + 1}"] = self.body(earlier).rotation("hips") @ turn(
                self.sash_trail, lift, flutter * math.sin(wave))
        return pose


CLIPS = {
    "Slash": Clip(30, slash, sash_lift=22, sash_flutter=15),
    "Spin": Clip(24, spin, sash_lift=55, sash_flutter=10, sash_trail=-10),
    "Walk": Clip(30, Gait(stride=1.3, contact=0.56, left_strike=0, foot_lift=0.07, crouch=0.045,
                          bounce=0.025, lean=4, arm_swing=0.17, arm_drop=0.46),
                 sash_lift=22, sash_flutter=12),
    "Run": Clip(18, Gait(stride=2.4, contact=0.28, left_strike=0.5, foot_lift=0.24, crouch=0.07,
                         bounce=-0.025, lean=16, arm_swing=0.22, arm_drop=0.3),
                sash_lift=55, sash_flutter=18),
    "Pose": Clip(0, slash, sash_lift=12, sash_flutter=8),
}


def make_action(armature: Any, name: str, clip: Clip) -> None:
    action = bpy.data.actions.new(name)
    armature.animation_data_create().action = action
    for frame in range(clip.frames + 1):
        pose = clip.pose(frame / max(clip.frames, 1))
        offsets = {"root": FORWARD * pose.travel, "hips": pose.hips_offset}
        for bone in armature.pose.bones:
            rest = bone.bone.matrix_local.to_quaternion()
            parent = pose.rotation(SKELETON[bone.name].parent or "root")
            rotation = rest.inverted() @ parent.inverted() @ pose.rotation(bone.name) @ rest
            # A sign flip between keys would send the bone the long way round.
            if rotation.dot(bone.rotation_quaternion) < 0:
                rotation.negate()
            bone.rotation_quaternion = rotation
            bone.location = rest.inverted() @ offsets.get(bone.name, Vector())
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            bone.keyframe_insert("location", frame=frame)
    armature.animation_data.action = None
    # glTF names a clip after its track and FBX after its strip.
    track = armature.animation_data.nla_tracks.new()
    track.name = name
    strip = track.strips.new(name, 0, action)
    strip.name = name
    # Blender stretches a strip of one key to a whole frame.
    strip.frame_end = clip.frames
    # Outside every strip the skeleton is at rest, which the exporters store as the default pose.
    strip.extrapolation = "NOTHING"
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()


# Export

def export_glb(path: Path) -> None:
    # The exporter still uses this alias, which NumPy 1.24 removed.
    setattr(numpy, "bool", bool)
    bpy.context.scene.frame_set(-1)
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLB", export_texcoords=False,
                              export_frame_range=False, export_optimize_animation_size=False)


def stable_hash(key: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:7], "little")


def export_fbx(path: Path) -> None:
    # The clock and Python's salted hash would otherwise change the bytes on every run.
    fbx_utils.hash = stable_hash
    export_fbx_bin.fbx_header_elements = functools.partial(
        export_fbx_bin.fbx_header_elements, time=datetime.datetime(2000, 1, 1))
    bpy.context.scene.frame_set(-1)
    bpy.ops.export_scene.fbx(filepath=str(path), add_leaf_bones=False, bake_anim_simplify_factor=0,
                             bake_anim_use_nla_strips=True, bake_anim_use_all_actions=False)


def main() -> None:
    for default_object in list(bpy.data.objects):
        bpy.data.objects.remove(default_object)
    bpy.context.scene.render.fps = FRAMES_PER_SECOND
    make_materials()
    armature = make_armature()
    make_body(armature)
    make_sword(armature)
    for name, clip in CLIPS.items():
        make_action(armature, name, clip)
    folder = Path(__file__).resolve().parent
    export_glb(folder / "hero.glb")
    export_fbx(folder / "hero.fbx")


if __name__ == "__main__":
    main()
