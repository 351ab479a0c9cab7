// What F5 starts.
import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import * as vscode from 'vscode';

export const debugType = 'kernel-lab';

export function withDefaults(
    folder: vscode.WorkspaceFolder|undefined,
    given: vscode.DebugConfiguration): vscode.DebugConfiguration {
  return {
    ...('lesson' in given ? {} : {program: '${file}'}),
    cwd: folder?.uri.fsPath,
    stopOnEntry: !vscode.debug.breakpoints.some((breakpoint) => breakpoint.enabled),
    stopAtEnd: true,
    ...given,
    // With no launch.json, what is given is empty.
    type: debugType,
    request: 'launch',
    name: given.name || 'Kernel Lab',
  };
}

function labAbove(path: string): string|undefined {
  if (existsSync(join(path, 'lab')) && existsSync(join(path, 'checker'))) return join(path, 'lab');
  return dirname(path) === path ? undefined : labAbove(dirname(path));
}

export function adapterFor(session: vscode.DebugSession): vscode.DebugAdapterExecutable {
  const program: unknown = session.configuration.program;
  const places = [
    ...(typeof program === 'string' ? [program] : []),
    ...(vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
  ];
  const lab = vscode.workspace.getConfiguration('kernelLab', session.workspaceFolder)
                  .get<string>('lab', '') ||
      places.map(labAbove).find((found) => found !== undefined);
  if (lab === undefined) {
    throw new Error(
        'Kernel Lab is not in this workspace. Open its folder, or give the path of its ./lab in ' +
        'the setting kernelLab.lab.');
  }
  return new vscode.DebugAdapterExecutable(lab, ['dap']);
}
