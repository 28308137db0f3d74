"""What the clubhouse draws besides its rooms: name tags, chat, keys and the map."""
