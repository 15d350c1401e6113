apiVersion: v1
kind: Service
metadata:
  name: kube-apiserver
  annotations:
    example.com/revision: {{ .Release.Revision | quote }}
spec:
  type: LoadBalancer
  selector:
    app: kube-apiserver
  ports:
    - name: http
      port: 80
