---
offsite:
  repository: rest:http://10.4.0.27:8000/lab
