"""The only Zenoh: encrypted links, and the clubhouse's protocol over them."""
