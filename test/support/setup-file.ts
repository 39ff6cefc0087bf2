// Files share their modules, so a hook in a helper would run for the first file alone.
import { afterAll } from 'vitest'
import { removeFoldersOfFile } from './files.ts'

afterAll(removeFoldersOfFile)
