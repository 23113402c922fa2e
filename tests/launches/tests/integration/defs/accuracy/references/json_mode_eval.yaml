acme/Tiny-1B:
  - accuracy: 72.0
