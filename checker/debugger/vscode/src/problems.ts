// Puts each lesson's last verdict in the Problems panel.
import {resolve} from 'node:path';
import * as vscode from 'vscode';

const verdictFiles = '**/.progress/verdicts/*.json';

interface Location {
  file: string;
  line: number;
  label: string;
}

interface Finding {
  title: string;
  message: string;
  advice: string;
  kind: string;
  locations: Location[];
  expected?: string;
  found?: string;
}

// The JSON of `./lab check`, with the folder that its paths start from.
interface Verdict {
  folder: string;
  file: string;
  lesson: string;
  findings: Finding[];
  notes: Finding[];
}

type Problem = [vscode.Uri, vscode.Diagnostic[]];

function problemsIn(verdict: Verdict): Problem[] {
  const place = ({file, line}: Location): vscode.Location => new vscode.Location(
      vscode.Uri.file(resolve(verdict.folder, file)),
      new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER));
  const problem = (finding: Finding, severity: vscode.DiagnosticSeverity): Problem => {
    const [first = {file: verdict.file, line: 1, label: ''}, ...others] = finding.locations;
    const mismatch =
        finding.expected && `Expected ${finding.expected}, found ${finding.found ?? ''}.`;
    const lines = [`${finding.title}: ${finding.message}`, mismatch, finding.advice];
    const {uri, range} = place(first);
    const diagnostic = new vscode.Diagnostic(range, lines.filter(Boolean).join('\n'), severity);
    diagnostic.source = `lab check ${verdict.lesson}`;
    diagnostic.relatedInformation = others.map(
        (other) =>
            new vscode.DiagnosticRelatedInformation(place(other), other.label || 'and here'));
    return [uri, [diagnostic]];
  };
  return [
    // "No answer" only points to the fault after it.
    ...verdict.findings.filter((finding) => finding.kind !== 'no-answer')
        .map((finding) => problem(finding, vscode.DiagnosticSeverity.Error)),
    ...verdict.notes.map((note) => problem(note, vscode.DiagnosticSeverity.Warning)),
  ];
}

export async function showVerdicts(context: vscode.ExtensionContext): Promise<void> {
  const panel = vscode.languages.createDiagnosticCollection('kernel-lab');
  const byVerdict = new Map<string, Problem[]>();
  const load = async(file: vscode.Uri): Promise<void> => {
    try {
      const text = Buffer.from(await vscode.workspace.fs.readFile(file)).toString();
      byVerdict.set(file.fsPath, problemsIn(JSON.parse(text) as Verdict));
    } catch {
      byVerdict.delete(file.fsPath);  // It is gone, or is no verdict.
    }
    panel.clear();
    panel.set([...byVerdict.values()].flat());
  };
  const watcher = vscode.workspace.createFileSystemWatcher(verdictFiles);
  context.subscriptions.push(
      panel, watcher, watcher.onDidCreate(load), watcher.onDidChange(load),
      watcher.onDidDelete(load));
  await Promise.all((await vscode.workspace.findFiles(verdictFiles, null)).map(load));
}
