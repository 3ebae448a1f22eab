resources += ['data/catalogue.tsv']
