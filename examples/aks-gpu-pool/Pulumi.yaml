name: aks-gpu-pool
description: A GPU pool added to an AKS cluster that you own already
runtime: nodejs
main: index.ts
