resources += ['data/catalogue.tsv', 'data/limits.tsv']
