"""The scene of `benchmarks.frame` in Panda3D, with Bullet set up to miss no hit.

It is spared some work. Its body's poses are given, not solved from sensors. It has no air, no rules, no
forecast, no trail and no marks, and its frame goes straight to the renderer, past Panda3D's task manager.
"""

import numpy as np
import pygame
from direct.showbase.ShowBase import ShowBase
from panda3d import bullet, core

from engine.display import equipment, figure, mesh
from engine.snapshot import Segment
from engine.spatial.rotation import turn_between

SUBSTEPS_HZ = 128 * 90  # at half of this, 1 of 1000 fast hits is missed
SERVE = (1.0, 3.0, -9.0)
SERVE_FRAMES = 120


class PandaCourt:
    def __init__(self, game, snapshots, size, frame_s):
        core.load_prc_file_data(
            "",
            f"load-display p3headlessgl\nwin-size {size[0]} {size[1]}\ncoordinate-system y-up-right\n"
            "audio-library-name null\nsync-video false\nbullet-solver-iterations 10",
        )
        self._base = base = ShowBase(windowType="offscreen")
        assert base.win.get_gsg().get_driver_version_major() >= 3, "Panda3D did not get OpenGL"
        base.camera.set_pos(game.rules.camera)
        base.camera.look_at(core.Point3(game.rules.look_at), core.Vec3(0, 1, 0))
        base.camLens.set_min_fov(50)
        for light in (core.AmbientLight("hall"), core.DirectionalLight("lamps")):
            light.set_color((0.5, 0.5, 0.5, 1))
            base.render.set_light(base.render.attach_new_node(light))
        self._world = bullet.BulletWorld()
        self._world.set_gravity((0, -9.81, 0))
        for row, thing in enumerate(snapshots[0].things):
            self._add(thing, snapshots[0].poses[row].tolist())

        body = figure.figure({})
        bones = body.vertices[body.triangles[:, 0], -1]
        self._segments = [
            _model(body._replace(triangles=body.triangles[bones == part]), base.render) for part in Segment
        ]
        self._shadows = [_card(base.render, 0.05, 0.05) for _ in range(2)]
        self._score = core.TextNode("score")
        base.aspect2d.attach_new_node(self._score).set_scale(0.1)

        racquet = [thing.shape for thing in snapshots[0].things].index("racquet")
        self._swings = [
            (s.poses[racquet].tolist(), s.bodies[0].poses.tolist()) for s in snapshots if s.bodies
        ]
        self._frame_s, self._frames = frame_s, 0

    def frame(self):
        (start, segments), (end, _) = self._swings[self._frames : self._frames + 2]
        if self._frames % SERVE_FRAMES == 0:
            self._ball.set_pos(0, 1, -0.5)
            self._ball.node().set_linear_velocity(SERVE)
            self._score.set_text(f"RALLY {self._frames // SERVE_FRAMES}")
        self._frames += 1
        _place(self._racquet, start)
        self._racquet.node().set_linear_velocity(
            (core.Vec3(*end[:3]) - core.Vec3(*start[:3])) / self._frame_s
        )
        self._racquet.node().set_angular_velocity(core.Vec3(turn_between(start[3:], end[3:])) / self._frame_s)
        self._world.do_physics(self._frame_s, 1000, 1 / SUBSTEPS_HZ)
        for node, pose in zip(self._segments, segments, strict=True):
            _place(node, pose)
        for shadow, caster in zip(self._shadows, (self._ball, self._racquet), strict=True):
            shadow.set_pos(caster.get_x(), 0.001, caster.get_z())
        self._base.graphicsEngine.render_frame()

    def _add(self, thing, pose):
        body = bullet.BulletRigidBodyNode(thing.name)
        node = self._base.render.attach_new_node(body)
        _place(node, pose)
        node.set_color(*pygame.Color(thing.colour).normalize())
        radius_m = thing.size[0] / 2
        if thing.shape == "plate":
            body.add_shape(bullet.BulletPlaneShape((0, 1, 0), 0))
            _card(node, radius_m, thing.size[2] / 2)
        elif thing.shape == "ball":
            self._ball = node
            body.add_shape(bullet.BulletSphereShape(radius_m))
            body.set_mass(0.04)
            body.set_ccd_motion_threshold(1e-7)
            body.set_ccd_swept_sphere_radius(0.9 * radius_m)
            _model(mesh.egg((0, 0, 0), (radius_m,) * 3, thing.colour), node)
        else:  # so heavy that the ball does not move it
            self._racquet = node
            body.add_shape(bullet.BulletCylinderShape(radius_m, thing.size[1], bullet.YUp))
            body.set_mass(1e5)
            _model(equipment.racquet(thing.size), node)
        body.set_restitution(0.9)
        body.set_friction(0.77)
        body.set_deactivation_enabled(False)
        self._world.attach(body)


def _place(node, pose):
    x, y, z, qx, qy, qz, qw = pose
    node.set_pos_quat((x, y, z), core.Quat(qw, qx, qy, qz))


def _card(parent, x, z):
    card = core.CardMaker("card")
    card.set_frame((-x, 0, z), (x, 0, z), (x, 0, -z), (-x, 0, -z))
    return parent.attach_new_node(card.generate())


def _model(shape, parent):
    data = core.GeomVertexData("model", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    data.modify_array(0).modify_handle().set_data(shape.vertices[:, :6].astype(np.float32).tobytes())
    triangles = core.GeomTriangles(core.Geom.UH_static)
    for corners in shape.triangles.tolist():
        triangles.add_vertices(*corners)
    geom, node = core.Geom(data), core.GeomNode("model")
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return parent.attach_new_node(node)
