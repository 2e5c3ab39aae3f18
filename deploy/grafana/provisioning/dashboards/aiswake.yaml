apiVersion: 1
providers:
  - name: aiswake
    folder: aiswake
    type: file
    options:
      path: /etc/aiswake/dashboards
