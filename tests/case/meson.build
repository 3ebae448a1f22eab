tests += {'name': 'case/compare'}
