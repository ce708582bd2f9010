import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

/** Undefined if there is none. */
export const chromiumPath =
  process.env.NTBENCH_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const launchChromium = () =>
  chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
