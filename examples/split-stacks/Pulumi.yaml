name: split-stacks
description: One platform file, deployed as a stack for each of its parts
runtime: nodejs
main: index.ts
