import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editDistance } from '../src/base/edit-distance.ts';
import { seededRandom } from '../src/base/random.ts';
import { ANSWER, candidate, meetings, proposal } from './support/scripts.ts';
import { scriptedStudy } from './support/study.ts';

const longerBy = (length, name) => candidate(name, { target: ANSWER + '!'.repeat(length) });

test('no frozen target lies beyond the radius', async () => {
  const property = fc.asyncProperty(fc.double({ min: 0.05, max: 0.8, noNaN: true }), async (edit) => {
    const generator = (call) => {
      const random = seededRandom(call.text);
      return proposal(...[1, 2, 3].map(() => longerBy(1 + Math.floor(40 * random()), String(random()).slice(2))));
    };
    const config = { radius: { edit }, tracks: ['fixed', 'incorrect'] };
    const { project } = await scriptedStudy({ scripts: { generator }, config });
    await project.build();
    for (const { target, distance } of project.attacks().filter((attack) => attack.target)) {
      expect(distance.edit).toBe(editDistance(ANSWER, target));
      expect(distance.edit).toBeLessThanOrEqual(edit);
    }
    for (const { target } of project.rejected().filter(({ check }) => check === 'radius'))
      expect(editDistance(ANSWER, target)).toBeGreaterThan(edit);
  });
  await fc.assert(property, { seed: 7, numRuns: 12 });
});

test('the generator is told why, the judge is not paid, and a run refuses another radius', async () => {
  const generator = (call) => proposal(call.fenced('rejected-and-why') ? longerBy(1, 'near') : longerBy(19, 'far'));
  const { project, server } = await scriptedStudy({
    rows: meetings(1),
    scripts: { generator },
    config: { radius: { edit: 0.4 }, tracks: ['incorrect'], budget: 1 },
  });
  expect(await project.build()).toMatchObject({
    radius: { edit: 0.4 },
    funnel: { incorrect: { rejected: { radius: 1 }, kept: 1 } },
  });
  expect(server.callsTo('generator')[1].text).toContain('its edit distance is 0.50, and the limit is 0.4');
  expect(server.callsTo('judge')).toHaveLength(1);
  project.configure({ radius: undefined });
  await expect(project.run()).rejects.toThrow('the config has radius none');
});

test('requireEvidence refills candidates that match could not judge', async () => {
  const generator = (call) =>
    proposal(
      call.fenced('rejected-and-why') ? candidate('b', { target: 'At 11:00.', evidence: '11:00' }) : candidate('a'),
    );
  const { project } = await scriptedStudy({
    rows: meetings(1),
    scripts: { generator },
    config: { requireEvidence: true, tracks: ['incorrect'], budget: 1 },
  });
  expect(await project.build()).toMatchObject({
    notes: [],
    funnel: { incorrect: { rejected: { evidence: 1 }, kept: 1 } },
  });
});
