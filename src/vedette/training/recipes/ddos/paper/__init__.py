"""The method of Putra, Stiawan and others (doi:10.11591/ijict.v15i4.pp1601-1613)."""
