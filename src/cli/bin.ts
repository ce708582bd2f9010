#!/usr/bin/env node
import { createProgram } from './program.ts';

// A reader such as `head` may close the pipe before all is written.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

await createProgram().parseAsync();
