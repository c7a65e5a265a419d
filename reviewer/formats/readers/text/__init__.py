"""Text files of rows: YOLO's and its relatives, KITTI's, and the VOC devkit's results."""
