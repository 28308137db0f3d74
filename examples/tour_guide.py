"""A tour guide: python examples/tour_guide.py INVITATION

It greets whoever comes, and shows them each doorway of the room when they ask for a tour.
"""

import math
import sys

from backwall import Agent, Chat, Entered, UserError

SHORT_OF_M = 1.5  # it stops this far before a doorway


def tour(guide):
    doors = [item for item in guide.room.world["object"] if item["type"] == "portal"]
    home = guide.place
    guide.say("Follow me." if doors else "This room is all there is. Make yourself at home.")
    for door in doors:
        x, _, z = door["position"]
        share = max(1 - SHORT_OF_M / (math.dist(home, (x, z)) or 1), 0)
        guide.walk(home[0] + (x - home[0]) * share, home[1] + (z - home[1]) * share)
        room = door["to"] or guide.room.name
        guide.say(f"This leads to {room}, where there are {guide.rooms.get(room, 0)} people.")
        guide.wait(3)
    guide.walk(*home)


def serve(guide):
    guide.stand(0.6, 0.4, math.pi)  # facing those who arrive in the clubhouse
    while True:
        for news in guide.wait(0.1):
            if isinstance(news, Entered) and news.seat != guide.seat:
                guide.wait(1)  # until they stand somewhere, and so can hear
                guide.say(f'Welcome, {news.name}. Say "tour" and I will show you round.')
            elif isinstance(news, Chat) and news.seat != guide.seat and "tour" in (news.text or "").lower():
                tour(guide)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        with Agent(sys.argv[1], name="Guide", colour="#e0b52f") as agent:
            serve(agent)
    except (UserError, KeyboardInterrupt) as reason:
        sys.exit(str(reason))
