import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Passage } from '../src/server/api.ts';
import { Prose } from './text.tsx';

/** A whole text in a box of bounded height, which opens at the place that matters most. */
export function Scrolled({ passage, isCode }: { passage: Passage; isCode?: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  // A live update brings the same text again, and must not move what someone is reading.
  const content = JSON.stringify(passage);
  useLayoutEffect(() => {
    const { current } = box;
    const mark = current?.querySelector<HTMLElement>('mark') ?? current?.querySelector<HTMLElement>('ins, del');
    if (!current || !mark) return;
    const room = current.clientHeight - mark.offsetHeight;
    current.scrollTop = mark.offsetTop <= room ? 0 : mark.offsetTop - Math.max(0, room / 2);
  }, [content]);
  return (
    <div class="scrolled" ref={box}>
      <Prose of={passage} isCode={isCode} />
    </div>
  );
}
