name: own-stack
description: Components that take outputs and a provider of your own, with a unit test
runtime: nodejs
main: index.ts
