---
bare_metal: true
sheet: sheet.csv
mirrors:  # The origins, which nginx caches.
  os: http://127.0.0.1:8080/debian
  cuda: http://127.0.0.1:8080/cuda
  doca: http://127.0.0.1:8080/doca
  container_toolkit: http://127.0.0.1:8080/toolkit
offsite:
  repository: rest:http://10.4.0.27:8000/lab
