apiVersion: v2
name: shop
description: The specs push this under several versions. Its appVersion is the image.
version: 0.0.0
