tests += {'name': 'cli/commands'}
