// Drives `lab dap` with Microsoft's own client.
import {DebugClient} from '@vscode/debugadapter-testsupport';
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {test} from 'node:test';

const root = process.env.KERNEL_LAB;
const lab = process.env.BUILT_LAB ?? join(root, 'build/checker/cli/lab');
const solution = join(root, 'solutions/15-debugging/lesson15.cu');
const program = join(root, 'checker/tests/debugger/stops.cu');

const lineOf = (file, words) =>
    readFileSync(file, 'utf8').split('\n').findIndex((line) => line.includes(words)) + 1;

class Client extends DebugClient {
  static async for(context) {
    const client = new Client(lab, 'dap', 'kernel-lab');
    client.defaultTimeout = 300_000;
    client.output = '';
    client.on('output', ({body}) => client.output += body.output);
    await client.start();
    context.after(() => client.stop());
    return client;
  }

  // Returns the stop that follows, with its frames.
  async stopAfter(request) {
    const [{body}] = await Promise.all([this.waitForEvent('stopped'), request]);
    this.threadId = body.threadId;
    const frames = (await this.stackTraceRequest({threadId: body.threadId})).body.stackFrames;
    this.frameId = frames[0]?.id;
    return {...body, frames, line: frames[0]?.line};
  }

  move(command) {
    return this.stopAfter(this.send(command, {threadId: this.threadId}));
  }

  begin(launch) {
    return this.stopAfter(Promise.all([this.configurationSequence(), this.launch(launch)]));
  }

  async value(expression) {
    return (await this.evaluateRequest({expression, frameId: this.frameId})).body.result;
  }

  async variables(variablesReference, paging) {
    const {body} = await this.variablesRequest({variablesReference, ...paging});
    return Object.fromEntries(body.variables.map((variable) => [variable.name, variable]));
  }
}

test('a lesson: a breakpoint, variables, another thread, and steps both ways', async (context) => {
  const client = await Client.for(context);
  const line = lineOf(solution, 'const int group =');
  await client.hitBreakpoint({program: solution, options: ['--size=100']}, {path: solution, line});
  await client.setBreakpointsRequest(
      {source: {path: solution}, breakpoints: [{line, condition: 'i == 37'}]});
  client.threadId = 1;
  let stop = await client.move('continue');
  assert.equal(stop.reason, 'breakpoint');
  assert.deepEqual(stop.frames.map((frame) => frame.line), [line, lineOf(solution, '<<<')]);

  const {scopes} = (await client.scopesRequest({frameId: client.frameId})).body;
  const locals = await client.variables(scopes[0].variablesReference);
  assert.equal(locals.value.value, String((61 + 37 * 37) % 170));
  assert.equal(locals.group.value, '<unset>');
  const rows = await client.variables(locals.table.variablesReference);
  assert.equal(rows['[1]'].value, '{50, 60, 70, 80}');
  assert.equal(locals.values.indexedVariables, 100);
  assert.deepEqual(
      Object.keys(await client.variables(locals.values.variablesReference, {start: 98, count: 5})),
      ['[98]', '[99]']);

  assert.equal((await client.move('next')).line, line + 1);
  assert.equal(await client.value('group'), '1');
  assert.equal((await client.move('stepBack')).line, line);
  assert.equal(await client.value('group'), '<unset>');
  assert.equal((await client.move('stepIn')).frames[0].name, 'count_at_most');
  assert.equal((await client.move('stepOut')).line, line);

  const {threads} = (await client.threadsRequest()).body;
  assert.match(threads[0].name, /thread \(37,0,0\)/);
  const other = threads.find((thread) => thread.name.includes('(40,0,0)'));
  const {stackFrames} = (await client.stackTraceRequest({threadId: other.id})).body;
  client.frameId = stackFrames[0].id;
  assert.equal(await client.value('i'), '40');

  stop = await client.stopAfter(client.customRequest('focus', {block: 0, thread: '3'}));
  assert.equal(stop.line, line);
  assert.equal(await client.value('i'), '3');
  stop = await client.stopAfter(
      client.evaluateRequest({expression: 'who-wrote fences[1]', context: 'repl'}));
  assert.equal(stop.line, lineOf(solution, 'fences[row] ='));
  assert.equal(await client.value('threadIdx.x'), '7');
  assert.equal((await client.move('continue')).reason, 'breakpoint');
  assert.equal((await client.move('reverseContinue')).reason, 'entry');

  await client.setBreakpointsRequest({source: {path: solution}, breakpoints: []});
  await Promise.all([client.waitForEvent('terminated'), client.continueRequest({threadId: 1})]);
});

test('a finding is an exception, and a watched cell is a data breakpoint', async (context) => {
  const client = await Client.for(context);
  await client.begin({program, args: ['race'], stopOnEntry: true});
  const {dataId} = (await client.dataBreakpointInfoRequest({name: 'cells[5]'})).body;
  await client.setDataBreakpointsRequest({breakpoints: [{dataId}]});
  assert.equal((await client.move('continue')).reason, 'data breakpoint');
  assert.equal(await client.value('threadIdx.x'), '5');
  const stop = await client.move('continue');
  assert.equal(stop.reason, 'exception');
  const {body} = await client.exceptionInfoRequest({threadId: stop.threadId});
  assert.equal(body.exceptionId, 'race on shared memory');
  assert.match(client.output, /race: starting/);
});

test('a pause stops a kernel', async (context) => {
  const client = await Client.for(context);
  await client.begin({program, args: ['long'], stopOnEntry: true});
  await client.continueRequest({threadId: 1});
  assert.ok((await client.threadsRequest()).body.threads.length > 0);
  const stop = await client.move('pause');
  assert.equal(stop.reason, 'pause');
  assert.equal(stop.frames[0].name, 'count_up');
});

test('bad requests and expressions get errors, and the session goes on', async (context) => {
  const client = await Client.for(context);
  const folder = mkdtempSync(join(tmpdir(), 'lab-adapter-'));
  context.after(() => rmSync(folder, {recursive: true}));
  writeFileSync(join(folder, 'broken.cu'), 'int main() { return }');
  await assert.rejects(client.send('next', {threadId: 1}), /Nothing has been launched/);
  await assert.rejects(client.launchRequest({}), /needs "program"/);
  await assert.rejects(client.launchRequest({program: 7}), /malformed/);
  await assert.rejects(client.launchRequest({program: join(folder, 'absent.cu')}), /absent\.cu/);
  await assert.rejects(client.launchRequest({lesson: '99'}), /99/);
  await assert.rejects(client.launchRequest({program: join(folder, 'broken.cu')}), /Debug Console/);
  assert.match(client.output, /does not compile/);

  await client.begin({lesson: 15, options: ['--solution', '--size=100'], stopOnEntry: true});
  const refusals = [
    ['evaluate', {expression: 'edgs[0]'}, /Did you mean `edges`/],
    ['evaluate', {expression: '('.repeat(500)}, /nested/],
    ['evaluate', {expression: 'n / 0'}, /Division by zero/],
    ['evaluate', {expression: 'n', frameId: 99}, /no such frame/],
    ['evaluate', {expression: ['n']}, /malformed/],
    ['variables', {variablesReference: -1}, /no such variables/],
    ['stackTrace', {threadId: 1500}, /no thread 1500/],
    ['setBreakpoints', {source: {path: solution}, breakpoints: 3}, /must be a list/],
    ['focus', {thread: 256}, /no thread 256/],
    ['scopes', 'text', /must be an object/],
    ['levitate', {}, /not supported/],
  ];
  for (const [command, values, words] of refusals)
    await assert.rejects(client.send(command, values), words);
  const {body} = await client.setBreakpointsRequest(
      {source: {path: solution}, breakpoints: [{line: lineOf(solution, '<<<')}]});
  assert.equal(body.breakpoints[0].verified, false);
  assert.match(body.breakpoints[0].message, /Host code is not stepped/);
  assert.equal(await client.value('n'), '100');
});

test('what is no message gets an error, and the next message is served', () => {
  const framed = (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
  const rubbish = [
    framed('{"seq": 1, '), framed('[]'), framed('['.repeat(100_000)), framed('{"command": 5}'),
    'Content-Length: many\r\n\r\n', 'Content-Length: 99999999999\r\n\r\n', 'hello\r\n\r\n'
  ];
  const input = rubbish.join('') + framed('{"seq": 9, "type": "request", "command": "initialize"}');
  const {status, stdout} = spawnSync(lab, ['dap'], {input, encoding: 'utf8'});
  assert.equal(status, 0);
  const replies =
      stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1).map((text) => JSON.parse(text));
  assert.deepEqual(
      replies.map((reply) => reply.success ?? reply.event),
      [...rubbish.map(() => false), true, 'initialized']);
  assert.equal(replies.at(-2).body.supportsStepBack, true);
});
