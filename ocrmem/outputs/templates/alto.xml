{% macro place(box) %}
{% set left, top, width, height = whole(box) %}
HPOS="{{ left }}" VPOS="{{ top }}" WIDTH="{{ width }}" HEIGHT="{{ height }}"
{%- endmacro %}

{% macro head(source) %}
<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Description>
 <MeasurementUnit>pixel</MeasurementUnit>
{% if source %}
 <sourceImageInformation><fileName>{{ source }}</fileName></sourceImageInformation>
{% endif %}
 <Processing ID="ocrmem">
  <processingSoftware><softwareName>ocrmem</softwareName><softwareVersion>{{ version }}</softwareVersion></processingSoftware>
 </Processing>
</Description>
<Layout>
{% endmacro %}

{% macro page(page, number, source) %}
{% set _, _, width, height = whole((0, 0) + page.box[2:]) %}
<Page ID="page_{{ number }}" PHYSICAL_IMG_NR="{{ number }}" WIDTH="{{ width }}" HEIGHT="{{ height }}">
 <PrintSpace {{ place(page.box) }}>
{% if page.lines %}
  <TextBlock ID="block_{{ number }}" {{ place(enclosing(page.lines | map(attribute="box") | list)) }}>
{% for line in page.lines %}
{% set id = number ~ "_" ~ loop.index %}
   <TextLine ID="line_{{ id }}" {{ place(line.box) }}>
{% for word in line.words %}
{% if not loop.first %}
    <SP/>
{% endif %}
    <String ID="word_{{ id }}_{{ loop.index }}" {{ place(word.box) }} WC="{{ "%.4f" | format(word.confidence) }}" CONTENT="{{ word.text }}"/>
{% endfor %}
   </TextLine>
{% endfor %}
  </TextBlock>
{% endif %}
 </PrintSpace>
</Page>
{% endmacro %}

{% macro foot() %}
</Layout>
</alto>
{% endmacro %}
