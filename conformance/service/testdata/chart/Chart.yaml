apiVersion: v2
name: shared
version: 1.0.0
