name: platform-file
description: A whole platform from one file
runtime: nodejs
main: index.ts
