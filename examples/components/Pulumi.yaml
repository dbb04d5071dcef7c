name: components
description: The library's components beside resources of your own
runtime: nodejs
main: index.ts
