// Goes to any block and thread. The Call Stack view lists only those that are running.
import * as vscode from 'vscode';

import {debugType} from './launch';

const command = 'kernelLab.pickThread';

type Sides = [number, number, number];

// The adapter's answer to its own request, `focus`.
interface Focus {
  grid: Sides;
  blockSize: Sides;
  block: string;
  thread: string;
}

function ask(what: string, sides: Sides, now: string): Thenable<string|undefined> {
  const isRow = sides[1] === 1 && sides[2] === 1;
  const last = (isRow ? sides.slice(0, 1) : sides).map((side) => side - 1).join(',');
  const range = `From ${isRow ? '0' : '0,0,0'} to ${last}`;
  const fits = (text: string): boolean => /^\d+(,\d+){0,2}$/.test(text) &&
      text.split(',').every((number, axis) => Number(number) < (sides[axis] ?? 0));
  return vscode.window.showInputBox({
    title: `Go to ${what}`,
    prompt: range,
    value: now.slice(1, isRow ? now.indexOf(',') : -1),
    validateInput: (text) => fits(text.replace(/[() ]/g, '')) ? undefined : range,
  });
}

async function pickThread(): Promise<void> {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== debugType) return;
  const focus = await session.customRequest('focus') as Focus;
  const hasOneBlock = focus.grid.every((side) => side === 1);
  const block = hasOneBlock ? '0' : await ask('block', focus.grid, focus.block);
  const thread = block && await ask('thread', focus.blockSize, focus.thread);
  if (thread) await session.customRequest('focus', {block, thread});
}

export function addPicker(context: vscode.ExtensionContext): void {
  const status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  status.command = command;
  status.tooltip = 'Go to another block and thread';
  const follow = (): vscode.DebugAdapterTracker => ({
    onDidSendMessage(message: {event?: string, body?: {focus?: string}}): void {
      if (message.event !== 'stopped') return;
      status.text = `$(target) ${message.body?.focus ?? 'no thread'}`;
      status.show();
    },
    onWillStopSession(): void {
      status.hide();
    },
  });
  context.subscriptions.push(
      status,
      vscode.commands.registerCommand(command, pickThread),
      vscode.debug.registerDebugAdapterTrackerFactory(
          debugType, {createDebugAdapterTracker: follow}),
  );
}
