"""What is matched: boxes, rotated boxes, masks or keypoints. `choice.geometry_for` is the way in.

A geometry says where two rows can overlap, how much they do, and how large each is. The matcher is the same
for all of them.
"""
