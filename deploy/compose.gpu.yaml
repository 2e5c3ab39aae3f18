# docker compose -f compose.yaml -f compose.gpu.yaml up --build --detach
# The host needs NVIDIA's driver and Container Toolkit.
services:
  worker:
    build:
      args: {DEVICE: cuda}
    environment:
      AISWAKE_DEVICE: cuda # so that it refuses to start without one
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
