import { Scrolled } from './scrolled.tsx';
import { Card } from './text.tsx';

/** Named texts, in their order. */
export function Fields({ fields }: { fields: Record<string, string> }) {
  return (
    <div class="fields">
      {Object.entries(fields).map(([name, text]) => (
        <Card title={name.replace(/[-_]/g, ' ')}>
          <Scrolled passage={[{ text }]} />
        </Card>
      ))}
    </div>
  );
}
