"""Headsets, through OpenXR. Only `access` and `reading` can be imported where there is no OpenXR."""
