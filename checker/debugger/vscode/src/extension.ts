import * as vscode from 'vscode';

import {adapterFor, debugType, withDefaults} from './launch';
import {addPicker} from './picker';
import {showVerdicts} from './problems';

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
      vscode.debug.registerDebugConfigurationProvider(
          debugType, {resolveDebugConfiguration: withDefaults}),
      vscode.debug.registerDebugAdapterDescriptorFactory(
          debugType, {createDebugAdapterDescriptor: adapterFor}),
  );
  addPicker(context);
  await showVerdicts(context);
}
