# The page has no login, so it has no Ingress here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aiswake-page
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: aiswake-page}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aiswake-page}
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would begin with AISWAKE_
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: page
          image: aiswake:cpu
          args: [serve]
          env:
            - {name: AISWAKE_LISTEN, value: "0.0.0.0:9471"}
            - {name: AISWAKE_MONGO_FILE, value: "/etc/aiswake/mongo"}
            - {name: AISWAKE_LOG_FORMAT, value: "json"}
          ports:
            - {name: http, containerPort: 9471}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: mongo, mountPath: /etc/aiswake, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: mongo
          secret:
            secretName: aiswake-mongo
            defaultMode: 0440
            items: [{key: page, path: mongo}]
---
apiVersion: v1
kind: Service
metadata:
  name: aiswake-page
  labels: {app.kubernetes.io/name: aiswake-page}
spec:
  selector: {app.kubernetes.io/name: aiswake-page}
  ports:
    - {name: http, port: 9471}
