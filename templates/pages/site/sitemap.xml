<?xml version="1.0" encoding="UTF-8"?>
<!-- generator: sayonce -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path in paths %}
  <url><loc>{{ (site.url ~ path) | escape }}</loc></url>
{% endfor %}
</urlset>
