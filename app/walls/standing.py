"""Where a site stands in the world, where the eyes are in the site, and how much room there is to swing."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from app.site.file import Screen, Viewer
from engine.events import SetPlayArea
from engine.snapshot import Segment, Snapshot, as_pose
from engine.spatial.pose import ORIGIN, Pose, compose, invert
from engine.spatial.rotation import NO_ROTATION, from_heading, heading
from engine.spatial.vector import UP, Vector, add, distance, lerp, sub
from games.file import GameFile, Rules
from games.game import Game
from tracking.player import Player

WAIST_M = 1.0  # above the real floor, roughly
BODY_M = 0.5  # how far a player's arms reach forwards
OPEN_M = 1.5  # of floor that is taken to be free round the viewer, where no screen is in the way
UPRIGHT = 0.7  # a screen whose normal rises more than this is a floor, and one whose normal falls a ceiling


class Standing:
    def __init__(self, viewer: Viewer) -> None:
        self._at_rest = Pose(viewer.position, NO_ROTATION)
        self._waist = (viewer.position[0], WAIST_M, viewer.position[2])
        self._home_camera: Vector | None = None  # of a world whose origin is the site's
        self.site_from_tracker: Pose | None = None  # as the site says, or else as the game was last centred
        self.is_in_the_way = False  # the player, whom the world gives no place, would hide it from the viewer

    def enter(self, file: GameFile, tracked: bool) -> GameFile:
        """A world file's origin is the site's, so its player stands where the real one does.

        A built-in game brings its place for the player to the site's viewer.
        """
        built_in = Path(file.folder).parts[-2:] == ("games", "worlds")
        self._home_camera = None if built_in else file.game.camera
        unplaced = not (built_in or tracked or file.game.opponent) and file.game.waist == Rules().waist
        self.is_in_the_way = unplaced and file.game.waist[2] < self._waist[2] + BODY_M
        return replace(file, game=replace(file.game, waist=self._waist)) if tracked and not built_in else file

    def start(self, game: Game) -> Pose:
        """room_from_site, until the player is carried."""
        return Pose(sub(game.rules.waist, self._waist), NO_ROTATION)

    def of_player(self, game: Game, drawn: Snapshot) -> tuple[Pose, Pose]:
        """room_from_site and site_from_eyes. While the head is lost, the eyes stay where they last were."""
        rig = game.rig
        room_from_site = compose(rig.travelled, self.start(game))
        if not ("head" in rig.roles.values() and rig.room_from_tracker and rig.tracker_from_head):
            return room_from_site, self._at_rest
        self.site_from_tracker = compose(invert(room_from_site), rig.room_from_tracker)
        if game.tracked and game.avatar and "head" in game.avatar.sensors:  # the body drawn is predicted
            eyes = compose(as_pose(drawn.bodies[0].poses[Segment.HEAD]), rig.player.head_from_eyes())
            return room_from_site, compose(invert(room_from_site), eyes)
        return room_from_site, compose(self.site_from_tracker, eyes_by(rig.tracker_from_head, rig.player))

    def of_spectator(self, camera: Pose) -> tuple[Pose, Pose]:
        """The same. The viewer is at the camera, and level; but a world file's own camera moves nothing."""
        if self._home_camera and distance(camera.position, self._home_camera) < 1e-9:
            return ORIGIN, self._at_rest
        level = Pose(camera.position, from_heading(heading(camera.rotation)))
        return compose(level, invert(self._at_rest)), self._at_rest


def eyes_by(head_sensor: Pose, player: Player) -> Pose:
    return compose(compose(head_sensor, invert(player.mount("head"))), player.head_from_eyes())


def play_area(screens: Sequence[Screen], viewer: Viewer) -> SetPlayArea:
    """In the site's frame: the floor that screens and viewer span, cut off at each upright screen."""
    eye = viewer.position
    xs, _, zs = zip(*(corner for screen in screens for corner in screen.corners), strict=True)
    west, east = min(*xs, eye[0] - OPEN_M), max(*xs, eye[0] + OPEN_M)
    north, south = min(*zs, eye[2] - OPEN_M), max(*zs, eye[2] + OPEN_M)
    corners = [(x, eye[1], z) for x, z in ((west, north), (east, north), (east, south), (west, south))]
    ceilings_m = []
    for screen in screens:
        rise = screen.distance_m(add(screen.lower_left, UP))
        if rise < -UPRIGHT:
            ceilings_m.append(min(y for _, y, _ in screen.corners))
        elif rise <= UPRIGHT:
            corners = _in_front(corners, screen)
    ceiling_m = min((height_m for height_m in ceilings_m if height_m > 0), default=None)
    return SetPlayArea(tuple((x, z) for x, _, z in corners), ceiling_m)


def _in_front(corners: list[Vector], screen: Screen) -> list[Vector]:
    kept = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        start_m, end_m = screen.distance_m(start), screen.distance_m(end)
        if start_m > -1e-6:
            kept.append(start)
        if min(start_m, end_m) < -1e-6 and max(start_m, end_m) > 1e-6:
            kept.append(lerp(start, end, start_m / (start_m - end_m)))
    return kept
